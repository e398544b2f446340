"""Whether a finding has had its answer. Only the order of messages counts, never their time."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from holdwater.review import findings
from holdwater.review.findings import people, remarks
from holdwater.review.model import markers
from holdwater.review.model.pull_request import Item, Message, PullRequest

ANSWERED = "answered"
ACKNOWLEDGED = "acknowledged by its bot"
_QUOTED = 60  # so much of a line identifies it
_SHORTEST_QUOTE = 20
_POINT = re.compile(r"(?:[-*]|\d{1,2}[.)]) .{20}")


class Outcome(NamedTuple):
    closed: str | None = None
    earlier: str | None = None


def in_thread(pr: PullRequest, item: Item, messages: Sequence[Message], words: Sequence[str]) -> Outcome:
    """`messages` are those that everyone sees, the root first, and `words` their text."""
    root = messages[0]
    closed = ACKNOWLEDGED if _marks_fixed(root, root) else None
    earlier = None
    asked = 0  # the place of the last message that wants an answer
    person_waits = others_spoke = False
    places = {message.id: at for at, message in enumerate(messages)}
    for at, (message, said) in enumerate(zip(messages[1:], words[1:], strict=True), 1):
        others_spoke = others_spoke or message.author.login != root.author.login
        is_bot = findings.reader_for(message.author) is not None
        if marker := next((m for m in markers.trusted(message, pr) if m.item == item.id), None):
            earlier = marker.decision or None
            if marker.finding not in ("", item.digest):
                closed = closed if closed == ACKNOWLEDGED else None
            elif _had_seen(marker, places, asked, messages[asked]):
                closed, person_waits = ANSWERED, False
        elif _marks_fixed(message, root) and not remarks.denies_fix(said):
            closed = None if person_waits else ACKNOWLEDGED
        elif _is_our_answer(message, said, root, pr, others_spoke):
            if not any(test(said) for test in (remarks.is_promise, remarks.says_nothing)):
                closed, person_waits = ANSWERED, False
        elif _asks(said, is_bot):
            closed, asked, person_waits = None, at, person_waits or not is_bot
    return Outcome(closed, earlier)


def _had_seen(marker: markers.Marker, places: dict[int, int], asked: int, question: Message) -> bool:
    return places[marker.after] >= asked if marker.after in places else not marker.after or marker.after >= question.id


def _is_our_answer(message: Message, said: str, root: Message, pr: PullRequest, others_spoke: bool) -> bool:
    return markers.is_ours(message, pr) and (_answers(message, root, pr, others_spoke) or remarks.reports_done(said))


def _asks(said: str, is_bot: bool) -> bool:
    return bool(said.strip()) and not remarks.is_thanks(said) and not (is_bot and remarks.concedes(said))


def _marks_fixed(message: Message, root: Message) -> bool:
    reader = findings.reader_for(message.author)
    return bool(reader and message.author.login == root.author.login and reader.fixed.search(message.body))


def _answers(message: Message, root: Message, pr: PullRequest, others_spoke: bool) -> bool:
    """Whoever opens a thread is its reviewer, but for an author who replies to what someone said of their note."""
    if message.author.login != root.author.login:
        return True
    return others_spoke and (pr.author or message.author.login).lower() == message.author.login.lower()


class Conversation:
    """Our answers to findings with no thread: a marker, a quote of the finding, or a reply that names its writer."""

    def __init__(self, pr: PullRequest) -> None:
        self._markers: dict[str, list[markers.Marker]] = {}
        self._quotes: dict[str, int] = {}
        self._replied_to: set[int] = set()
        self._places = {message.id: at for at, message in enumerate(pr.conversation)}
        for at, message in enumerate(pr.conversation):
            marked = markers.trusted(message, pr)
            for marker in marked:
                self._markers.setdefault(marker.item, []).append(marker)
            if not marked and not message.pending and markers.is_ours(message, pr):
                self._note_reply(people.comment(message.body).text, at, pr.conversation[at - 1] if at else None)

    def _note_reply(self, words: str, at: int, previous: Message | None) -> None:
        lines = words.split("\n")
        own = "\n".join(line for line in lines if not line.startswith(">")).strip()
        if not own or remarks.is_promise(words):
            return
        self._quotes.update((_key(line), at) for line in lines if line.startswith(">") and len(line) > _SHORTEST_QUOTE)
        if previous and not findings.reader_for(previous.author):
            first = own.split(maxsplit=1)[0].rstrip(",:").lower()
            if first == f"@{previous.author.login.lower()}":
                self._replied_to.add(previous.id)

    def outcome(self, item: Item) -> Outcome:
        """Ask in the order of writing: a quote answers the first finding with those words, not a later repeat."""
        if marked := self._markers.get(item.id):
            answered = any(marker.finding in ("", item.digest) for marker in marked)
            return Outcome(ANSWERED if answered else None, marked[-1].decision or None)
        place = self._places[item.comment_id] if item.kind == "conversation" else -1
        own_lines = (line for line in item.text.split("\n") if not line.startswith(">")) if self._quotes else ()
        quoted = [key for key in map(_key, own_lines) if self._quotes.get(key, -1) > place]
        # A person's list is one item, and a reply to one of its points leaves the others open.
        points = [_key(line) for line in item.text.split("\n") if quoted and not item.is_bot and _POINT.match(line)]
        if 0 < len(set(points) & set(quoted)) < len(set(points)):
            return Outcome()
        for key in quoted:
            self._quotes.pop(key, None)
        return Outcome(ANSWERED if quoted or (place >= 0 and item.comment_id in self._replied_to) else None)


def _key(line: str) -> str:
    return line.lstrip(">-*# ")[:_QUOTED].rstrip()
