"""An entry as a store keeps it, and the incident that triage makes of it."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

FIELDS = ("what_went_wrong", "root_cause", "fix_applied", "preventive_context")
SEVERITIES = ("Critical", "High", "Medium", "Low")
SERIOUS = SEVERITIES[:2]

# An entry's words by the part that they play: "cause", "fix", "timeline" and the other roles of labels.py.
Parts = Mapping[str, str]
Warn = Callable[[str], None]


class Entry(NamedTuple):
    """One note, whatever store it came from. A tuple, since a diary may hold 200,000."""

    source: str
    id: str | None = None
    title: str | None = None
    parts: Parts = MappingProxyType({})
    tags: Sequence[str] = ()
    paths: Sequence[str] = ()
    kind: str | None = None  # "episodic", a kind that is never an incident ("semantic", "template"), or unknown
    marked: bool = False  # by the store's own equivalent of the `incident` tag
    importance: float | None = None
    date: str | None = None
    line: int | None = None  # where it starts in a file of many entries; in JSON, its position
    origin: str | None = None  # of a lesson

    @property
    def place(self) -> str:
        return f"{self.source}:{self.line}" if self.line else self.source

    @property
    def name(self) -> str:
        return self.id or self.place


class Fields(NamedTuple):
    what_went_wrong: str | None
    root_cause: str | None
    fix_applied: str | None
    preventive_context: str | None  # the knowledge that would have prevented it


class Incident(NamedTuple):
    entry: Entry
    found_by: str
    title: str
    fields: Fields
    severity: str
    severity_source: str
    subsystem: str
    training_candidate: bool = False

    def as_json(self) -> dict[str, object]:
        what, cause, fix, prevent = self.fields
        return {
            "id": self.entry.id,
            "source": self.entry.source,
            "found_by": self.found_by,
            "title": self.title,
            "what_went_wrong": what,
            "root_cause": cause,
            "fix_applied": fix,
            "preventive_context": prevent,
            "severity": self.severity,
            "severity_source": self.severity_source,
            "subsystem": self.subsystem,
            "date": self.entry.date,
            "training_candidate": self.training_candidate,
        }


# Incidents by subsystem, for each band of severity.
Bands = dict[str, dict[str, list[Incident]]]


class Excluded(NamedTuple):
    entry: Entry
    why: str


class Recurring(NamedTuple):
    cause: str
    incidents: list[Incident]
    times: int
    last: str | None


class Triage(NamedTuple):
    incidents: list[Incident]
    excluded: list[Excluded]
    warnings: list[str]


def as_json(triage: Triage, recurring: Sequence[Recurring]) -> dict[str, object]:
    return {
        "incidents": [incident.as_json() for incident in triage.incidents],
        "recurring": [
            {"cause": cause, "ids": [incident.entry.name for incident in members], "times": times, "last": last}
            for cause, members, times, last in recurring
        ],
        "excluded": [{"id": entry.id, "source": entry.source, "why": why} for entry, why in triage.excluded],
        "warnings": triage.warnings,
    }
