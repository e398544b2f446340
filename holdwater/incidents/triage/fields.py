"""The four fields of an incident, in the entry's own words. A field that the entry does not state is None."""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import islice

from holdwater.core import text
from holdwater.incidents.model import Entry, Fields, Parts
from holdwater.incidents.notes import prose, signs

_NOTHING = re.compile(
    r"(?i)[\W_]*(?:(?:tb[dac]|todo|n/?a|none|null|nil|unknown|unclear|pending|open|no fix|nothing|wip|"
    r"(?:still )?(?:under investigation|investigating|unknown)|to be (?:determined|done|confirmed|written)|"
    r"not (?:yet )?(?:known|found|fixed|determined|identified|applied|applicable|resolved)|unresolved|"
    r"待定|待补充|未知|无|暂无|不明|なし|未定|調査中)"
    r"(?: yet| so far)?(?:[\W_]*|\s*[,;(—–-].*)|<[^<>]*>|\{\{.*\}\})?[\W_]*"
)
# An opening sentence that says there is nothing to tell, or a template's prompt that was left in place.
_NOT_YET = re.compile(
    r"(?i)[\W_]*(?:(?:none|nothing|no fix|not(?: (?:known|found|fixed|determined|identified|applied|resolved))?) yet"
    r"|not yet (?:known|found|fixed|determined|identified|applied|resolved)|to be (?:filled in|added|determined)"
    r"|(?:unknown|unclear|not known)(?: at this (?:time|point)| for now)"
    r"|(?:no fix|none|nothing) (?:applied|identified))"
    r"(?:[\W_]*$|[.,;] )|[\W_]*(?:unknown|tbd)\. (?:we are )?(?:still )?investigating\W*$"
    r"|[*_]*\[(?:describe|explain|insert|list|what|how|why)\b[^\]]*\][*_]*$"
)
# Whatever opens it, a field that goes on to one of these has something to tell.
_AFTER_ALL = re.compile(r"(?i)\b(?:update|edit|later|but|workaround|meanwhile|for now,)\b|\n")
_QUOTED = re.compile(r"(?s)(`{3,})text\n(.*)\n\1")
_RULE = re.compile(
    r"(?i)\b(?:when(?:ever)?|before|after|if|always|never|do not|don't|avoid|must|should|prefer|instead|rather than|"
    r"only|first|ensure|confirm|verify|check|use|keep|treat|run|for)\b|以后|今后|下次|避免|不要|必须|优先|[先前时应]"
)
_VAGUE = re.compile(
    r"(?i)\W*(?:(?:we|i) (?:should|need to|must) )?(?:be|try to be|pay|take) (?:more |extra )?\w+\W*\w*\W*"
)
_OWN_WORK = re.compile(r"(?i)(?:(?:so |then )?(?:we|i) (?:then |have )?)?\w+ed\b")
_NARRATIVE = ("what", "summary", "symptom", "impact", "context", "why", "body", "investigation")
_MOST_SENTENCES = 5


def extract(entry: Entry) -> Fields:
    """Labelled parts come first. Sentences are picked from the narrative only for a field that has no label."""
    parts = entry.parts
    told = _Narrative(parts)
    return Fields(
        what_went_wrong=_what(entry, told),
        root_cause=_stated(parts, "cause") if "cause" in parts and "factors" not in parts else _cause(parts, told),
        fix_applied=_fix(parts, told),
        preventive_context=_prevention(parts, told),
    )


def title(entry: Entry, fields: Fields) -> str:
    """The entry's own, or else the start of what went wrong."""
    if entry.title:
        return entry.title
    told = fields.what_went_wrong or fields.root_cause or entry.name
    return text.one_line(re.split(r"(?<=[^.]{12}[.!?])\s|(?<=。)|\n\n", told[:200], maxsplit=1)[0], 100).rstrip(".。")


def is_clear(preventive_context: str | None) -> bool:
    """Whether it says something that a piece of work can be checked against. "Be more careful" does not."""
    words = preventive_context or ""
    if len(words) > 60 and "```" not in words:
        return True
    return len(prose.words(" ".join(prose.sentences(words)))) >= 3 and not _VAGUE.fullmatch(words)


class _Narrative:
    """The sentences that tell the story, apart from those that give advice. Split only if a field needs them."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    @cached_property
    def _sentences(self) -> tuple[list[str], list[str]]:
        words = "\n\n".join(self._parts[role] for role in _NARRATIVE if role in self._parts)
        return signs.split(list(dict.fromkeys(prose.sentences(words))), prose.ADVICE.search)

    @property
    def advice(self) -> list[str]:
        return self._sentences[0]

    @property
    def story(self) -> list[str]:
        return self._sentences[1]


def _first(most: int, test: Callable[[str], bool], sentences: list[str]) -> str:
    return " ".join(islice(filter(test, sentences), most))


def _stated(parts: Parts, role: str) -> str | None:
    words = parts.get(role)
    if not words or (len(words) < 60 and _NOTHING.fullmatch(words)):
        return None
    if (empty := _NOT_YET.match(words)) and not _AFTER_ALL.search(words, empty.end()):
        return None
    if words[0] == "`" and (quoted := _QUOTED.fullmatch(words)) and quoted[1] not in quoted[2]:
        return quoted[2]
    return words


def _joined(*texts: str | None) -> str | None:
    return "\n\n".join(filter(None, texts)) or None


def _what(entry: Entry, told: _Narrative) -> str | None:
    for role in ("what", "summary", "symptom", "impact"):
        if words := _stated(entry.parts, role):
            return words
    story = prose.sentences(entry.parts["why"]) if "why" in entry.parts else told.story
    return _first(2, prose.went_wrong, story) or next(iter(story), entry.title)


def _cause(parts: Parts, told: _Narrative) -> str | None:
    factors = _stated(parts, "factors")
    if "cause" in parts:
        return _joined(_stated(parts, "cause"), factors)
    if why := _stated(parts, "why"):
        return _joined(why, factors)
    causal = _first(_MOST_SENTENCES, prose.CAUSE.search, told.story)
    if mechanism := _stated(parts, "mechanism"):
        return _joined(mechanism, causal)
    causal = causal or _first(_MOST_SENTENCES, prose.CAUSE.search, prose.sentences(parts.get("timeline", "")))
    return _joined(causal, _stated(parts, "clues"), factors)


def _fix(parts: Parts, told: _Narrative) -> str | None:
    if "fix" in parts:
        return _stated(parts, "fix")
    if "suggested" in parts:
        return None
    story = told.story
    trouble = next((at for at, sentence in enumerate(story) if prose.has_trouble(sentence)), 0)
    done = [
        " ".join(story[at : at + 3]) if sentence.endswith(":") else sentence  # "It was resolved by:" and a list
        for at, sentence in enumerate(story)
        if _repairs(sentence, own_work=at > trouble)
    ]
    events = prose.sentences(parts.get("timeline", ""))
    steps = [event for event in events[1:] if _repairs(event) or _acts(event)]
    steps = [event.split("|", 1)[-1].strip() for event in steps[-_MOST_SENTENCES:]]
    return _joined(" ".join(done[:_MOST_SENTENCES]), "\n".join(f"- {step}" for step in steps))


def _repairs(sentence: str, own_work: bool = False) -> bool:
    if own_work and _OWN_WORK.match(sentence) and _acts(sentence):
        return not prose.went_wrong(sentence) and not prose.CAUSE.search(sentence)
    return bool(prose.FIX.search(sentence)) and not prose.NOT_DONE.search(sentence) and len(prose.words(sentence)) > 2


def _acts(sentence: str) -> bool:
    return bool(prose.ACTION.search(sentence)) and not prose.NOT_DONE.search(sentence)


def _prevention(parts: Parts, told: _Narrative) -> str | None:
    if "prevent" in parts or "actions" in parts:
        return _joined(_stated(parts, "prevent"), _stated(parts, "actions"))
    suggested = _stated(parts, "suggested")
    if suggested and any(map(_RULE.search, prose.sentences(suggested))):
        return suggested
    return " ".join(told.advice[:_MOST_SENTENCES]) or None
