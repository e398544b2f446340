"""Decides which findings still need an answer, and in what order to list them."""

import base64
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from holdwater.core import digest, secrets, text
from holdwater.review import findings
from holdwater.review.findings import answers, people, prose, remarks, repeats
from holdwater.review.findings.reader import Place, Point, Reader, Reading
from holdwater.review.model import markers
from holdwater.review.model.pull_request import SEVERITIES, Item, Message, PullRequest, Skipped, Thread, Unsure

_MOST_NAMED = 5  # in a warning


class Sifted(NamedTuple):
    items: list[Item]
    skipped: list[Skipped]
    warnings: list[str]
    unsure: list[Unsure]
    awaited: list[str]  # each says which bot counts findings that have not arrived


class _Found(NamedTuple):
    item: Item
    words: str  # the finding's own, without later messages
    by_person: bool  # a person wrote it, or took part in its thread


def sift(pr: PullRequest, *, everything: bool = False) -> Sifted:
    """Each thread, review and conversation comment gives items or is skipped with a reason, never both."""
    found = [_from_thread(thread, pr) for thread in pr.threads if thread.messages]
    skipped: list[Skipped] = []
    doubts: list[str] = []
    conversation = answers.Conversation(pr)
    for kind, messages in (("review", pr.reviews), ("conversation", pr.conversation)):
        for message in messages:
            ours = _is_our_remark(message, kind, pr)
            reading = Reading() if ours else findings.in_body(message)
            found += _from_body(message, kind, reading.findings, pr, conversation)
            if not reading.findings:
                skipped.append(Skipped(message.id, "our own" if ours and message.body.strip() else "no finding"))
            if not message.minimised:
                doubts += [f"In {message.author.login}'s {kind} {message.id}, {doubt}." for doubt in reading.doubts]
    items = _in_listing_order(found, everything)
    listed = {(item.kind, item.comment_id) for item in items}
    closed = {(item.kind, item.comment_id): item.closed for item, *_ in found if item.closed}
    skipped = [Skipped(key[1], why) for key, why in closed.items() if key not in listed] + skipped
    if len(doubts) > _MOST_NAMED:
        doubts[_MOST_NAMED:] = [f"{len(doubts) - _MOST_NAMED:,} more parts of bots' comments were not fully read."]
    awaited = list(_about_absent_findings(pr))
    return Sifted(items, skipped, [*pr.warnings, *_about_the_head(pr), *awaited, *doubts], [], awaited)


def _from_thread(thread: Thread, pr: PullRequest) -> _Found:
    root, *replies = thread.messages
    replies = [m for m in replies if not m.pending and (not m.minimised or markers.is_ours(m, pr))]
    finding, *later = (findings.in_thread(message) for message in (root, *replies))
    place = Place(thread.path, thread.start_line if thread.start_line != thread.line else None, thread.line)
    suggested = _suggestions(thread, finding, list(zip(replies, later, strict=True)), pr)
    item = _item(root, "thread", "", finding._replace(place=place, suggestions=tuple(suggested)), pr)
    closed, earlier = answers.in_thread(pr, item, [root, *replies], [finding.text, *(reply.text for reply in later)])
    if thread.resolved or (not item.is_bot and people.is_resolved(root.body)):
        closed = "resolved"
    elif not (finding.text.strip() or replies):
        closed = "no finding"
    said = [f"{_speaker(message, pr)} replied:\n{reply.text}" for message, reply in zip(replies, later, strict=True)]
    item = item._replace(
        text=secrets.mask("\n\n".join([finding.text, *said])),
        outdated=thread.outdated,
        closed=_hidden(root) or closed,
        earlier=earlier,
    )
    joined = any(not findings.reader_for(m.author) and not markers.is_ours(m, pr) for m in replies)
    return _Found(item, finding.text, joined or not item.is_bot)


def _suggestions(
    thread: Thread, finding: Point, replies: list[tuple[Message, Point]], pr: PullRequest
) -> list[str | None]:
    if thread.outdated or thread.on_removed_lines:
        return []
    later = (None if markers.is_outsider(m, pr) else change for m, reply in replies for change in reply.suggestions)
    return [*finding.suggestions, *later]


def _from_body(
    message: Message, kind: str, read: list[Point], pr: PullRequest, conversation: answers.Conversation
) -> Iterator[_Found]:
    """A bot may add to its comment or reorder it, so a finding in one is known by its file and title."""
    seen: Counter[str] = Counter()
    for finding in read:
        key = (
            f"{finding.place.path}\n{_letters(prose.title(finding.text))}"
            if findings.reader_for(message.author)
            else ""
        )
        seen[key] += 1
        item = _item(message, kind, f"{key}\n{seen[key]}", finding, pr)
        closed, earlier = conversation.outcome(item)
        yield _Found(item._replace(closed=_hidden(message) or closed, earlier=earlier), finding.text, not item.is_bot)


def _item(message: Message, kind: str, key: str, finding: Point, pr: PullRequest) -> Item:
    is_bot = findings.reader_for(message.author) is not None
    only = finding.suggestions[0] if len(finding.suggestions) == 1 and finding.place.line else None
    hashed = bytes.fromhex(digest.of_text(f"{kind}\n{message.id}\n{key}", 64))
    return Item(
        id=chr(ord("a") + hashed[-1] % 26) + base64.b32encode(hashed)[:7].decode().lower(),
        kind=kind,
        comment_id=message.id,
        author=message.author.login,
        path=finding.place.path,
        line=finding.place.line,
        severity=finding.severity,
        text=secrets.mask(finding.text),
        # One that holds a credential is stored masked, and would be applied so.
        suggestion=only if only is not None and secrets.mask(only) == only else None,
        outdated=False,
        start_line=finding.place.start_line,
        url=message.url,
        title=prose.title(secrets.mask(finding.text)),
        digest=digest.of_text("".join(finding.text.split()), 12),
        is_bot=is_bot,
        outsider=not is_bot and markers.is_outsider(message, pr),
    )


def _letters(words: str) -> str:
    return re.sub(r"\W", "", words)


def _hidden(message: Message) -> str | None:
    return "pending" if message.pending else "minimised" if message.minimised else None


def _speaker(message: Message, pr: PullRequest) -> str:
    outsider = markers.is_outsider(message, pr) and not findings.reader_for(message.author)
    return f"@{text.one_line(message.author.login)}{' (outsider)' if outsider else ''}"


def _is_our_remark(message: Message, kind: str, pr: PullRequest) -> bool:
    """In the conversation we report and answer. A review of one's own work is there to be acted on, like any other."""
    if markers.is_ours(message, pr):
        return kind == "conversation" or remarks.reports_done(message.body)
    return kind == "conversation" and bool(markers.trusted(message, pr))


def _in_listing_order(found: list[_Found], everything: bool) -> list[Item]:
    """People first, then by severity and place. The first to make a point brings along those that repeat it."""

    def rank(entry: _Found) -> tuple[bool, bool, int, str, int]:
        item = entry.item
        level = SEVERITIES.index(item.severity or "medium")
        return bool(item.closed), not entry.by_person, level, item.path or "", item.start_line or item.line or 0

    ranked = sorted((entry for entry in found if everything or not entry.item.closed or entry.item.earlier), key=rank)
    points: dict[int, list[Item]] = {}
    numbers = repeats.groups([entry.item for entry in ranked], [entry.words for entry in ranked])
    for number, entry in zip(numbers, ranked, strict=True):
        points.setdefault(number, []).append(entry.item)
    items: list[Item] = []
    for point in points.values():
        decided = next((item.earlier for item in point if item.earlier), None)
        items += [
            item._replace(same_as=point[0].id if at else None, earlier=item.earlier or decided)
            for at, item in enumerate(point)
            if everything or not item.closed
        ]
    return items


def _about_the_head(pr: PullRequest) -> Iterator[str]:
    if pr.failing_checks:
        yield f"Failing checks: {_some(list(pr.failing_checks))}."
    reviews = [m for m in pr.reviews if m.commit and not m.pending and not markers.is_ours(m, pr)]
    if pr.head.sha:
        # A bot that finds nothing new may only note the commit in its summary.
        current = {
            m.author.login for m in (*reviews, *pr.conversation) if pr.head.sha in m.commit or pr.head.sha in m.body
        }
        if behind := list(dict.fromkeys(m.author.login for m in reviews if m.author.login not in current)):
            yield f"Not yet reviewed at the newest commit ({pr.head.sha[:7]}) by {_some(behind)}: more may come."


def _about_absent_findings(pr: PullRequest) -> Iterator[str]:
    """Findings that a bot announces and that are not here: its threads were not saved, or it keeps them on its site."""
    threads = Counter(findings.reader_for(thread.messages[0].author) for thread in pr.threads if thread.messages)
    reviews: dict[Reader, list[Message]] = {}
    for review in pr.reviews:
        if reader := findings.reader_for(review.author):
            reviews.setdefault(reader, []).append(review)
    for reader, own in reviews.items():
        login = own[0].author.login
        posted = sum(int(found[1]) for review in own if (found := reader.posted.search(review.body)))
        if posted > threads[reader]:
            yield f"{login} announces {text.count(posted, 'inline comment')}, but only {threads[reader]:,} are here."
        if found := reader.withheld.search(own[-1].body):
            yield f"{login} keeps {text.count(int(found[1]), 'more finding')} on its own site."


def _some(names: list[str]) -> str:
    return text.first_few([text.plain_markdown(name[:80]) for name in names], _MOST_NAMED)
