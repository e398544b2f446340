"""Decides which entries record something that went wrong."""

import re
from collections.abc import Callable
from typing import TypeVar

from holdwater.core import text
from holdwater.incidents.model import Entry, Excluded, Incident, Parts, Warn
from holdwater.incidents.notes import prose

T = TypeVar("T")

_TAGS = frozenset({"incident", "incidents", "type:incident", "kind:incident", "postmortem", "post-mortem"})
_POSTMORTEM = re.compile(
    r"(?i)post[ _-]?mortem|incident|outage|vulnerability disclosure|\brcas?\b|复盘|事故|故障|障害|ポストモーテム"
)
_TELLTALE = re.compile(r"what happened was|root cause (?:was|is|turned)|fix (?:was )?applied")
_GUIDE = re.compile(
    r"(?i)^how to\b|\b(?:guide(?:line)?s?|runbook|playbook|checklist|conventions?|best practices|troubleshooting|faq|"
    r"response (?:plan|process)|policy)\W*$"
)
_NEVER = {
    "template": "a template",
    "report": "an earlier triage report",
    "index": "an index",
    "routine edit": "a routine edit",
    "request": "a feature request",
    "empty file": "an empty file",
}
_STORY = ("what", "summary", "symptom", "impact", "why", "context", "body")


def split(items: list[T], test: Callable[[T], bool]) -> tuple[list[T], list[T]]:
    """Those that pass, and the rest."""
    passed: list[T] = []
    rest: list[T] = []
    for item in items:
        (passed if test(item) else rest).append(item)
    return passed, rest


def is_episodic(entry: Entry) -> bool:
    """An entry of no stated kind may be."""
    return entry.kind in (None, "episodic")


def exclude(entry: Entry) -> Excluded:
    if is_episodic(entry):
        return Excluded(entry, "no incident tag, and its text tells of nothing that went wrong")
    return Excluded(entry, _NEVER.get(entry.kind or "") or f"a {entry.kind} entry, not an episodic one")


def since(found: list[Incident], day: str | None, warn: Warn) -> tuple[list[Incident], list[Excluded]]:
    """An incident with no date stays, since nothing shows that it is older."""
    if not day:
        return found, []
    if undated := sum(not incident.entry.date for incident in found):
        warn(f"--since kept {text.count(undated, 'incident')} with no date.")
    kept, earlier = split(found, lambda incident: (incident.entry.date or day) >= day)
    return kept, [Excluded(incident.entry, f"before {day}") for incident in earlier]


def has_incident_tag(entry: Entry) -> bool:
    return entry.marked or not _TAGS.isdisjoint(entry.tags)


def tells_of_incident(entry: Entry) -> bool:
    """Headings alone do not decide it: how-to notes have a Problem and a Solution too."""
    parts = entry.parts
    explained = "cause" in parts or "factors" in parts
    if entry.kind == "episodic" and (explained or "fix" in parts):
        return True
    title = entry.title or ""
    story = "\n".join([title, *(parts[role][:2000] for role in _STORY if role in parts)])
    if entry.kind == "episodic":
        announced = " " in parts.get("what", "") or _TELLTALE.search(story.lower())
        return bool(announced and not prose.all_was_well(story)) or prose.went_wrong(story) or _narrates(story)
    if _GUIDE.search(title) and "timeline" not in parts:
        return False
    return _is_postmortem(entry, story, explained) or _recounts_failure(parts, story, explained)


def _recounts_failure(parts: Parts, story: str, explained: bool) -> bool:
    if explained and parts.keys() & {"fix", "suggested", "what", "symptom", "timeline"}:
        return prose.has_trouble(story)
    if "why" in parts and "what" not in parts:  # a rule with its reason, as agents' memories are kept
        return _tells_failure(parts["why"])
    if "what" in parts or "symptom" in parts:
        return _tells_failure("\n\n".join(parts.get(role, "")[:2000] for role in ("what", "symptom")))
    return (
        len(story) < 2000 and _tells_failure(story) and (explained or "fix" in parts or _narrates(story, failed=True))
    )


def _is_postmortem(entry: Entry, story: str, explained: bool) -> bool:
    """By its name or folder, or by its form: only an event has both a timeline and things to do about it."""
    roles = entry.parts.keys()
    if _POSTMORTEM.search(f"{entry.title} {'/'.join(entry.source.split('/')[-3:])}"):
        recounts = bool(roles & {"timeline", "impact", "fix", "what"})
        if explained or (recounts and (entry.date or prose.has_trouble(story))):
            return True
        if entry.date and prose.went_wrong(story):
            return True
    recounts = bool(entry.date and "timeline" in roles and roles & {"actions", "prevent", "fix"})
    return recounts and ("what" in roles or prose.went_wrong(story))


def _tells_failure(story: str) -> bool:
    """In its sentences, that is: code blocks are full of errors that never happened."""
    return prose.went_wrong(story) and any(map(prose.went_wrong, prose.sentences(story)))


def _narrates(story: str, failed: bool = False) -> bool:
    """Run-on prose that gives a cause or a repair for its trouble."""
    if not failed and not prose.has_trouble(story):
        return False
    cause, fix = prose.CAUSE.search(story), prose.FIX.search(story)
    return bool(cause or fix if failed else (cause and fix) or "root cause" in story.lower())
