"""What a published fix has to teach."""

from __future__ import annotations

from typing import Any

from holdwater.core import text
from holdwater.review.model import SEVERITIES
from holdwater.review.session import Entry, Session

_QUOTED = 600  # characters of the finding


def of(session: Session, entry: Entry) -> dict[str, Any]:
    """A group shares a root cause, so it gives one lesson."""
    finding, first = entry.finding, entry.fixes[0]
    peers = [e for e in session.entries.values() if e.teaches and e.fixes[:1] == (first,)]
    return {
        "what": text.one_line(finding.text.partition("\n\n@")[0], _QUOTED) or first.subject,
        "cause": next((e.cause for e in peers if e.cause), None),
        "fix": entry.words or first.subject,
        "prevent": next((e.prevent for e in peers if e.prevent), None),
        "severity": min((e.finding.severity for e in peers if e.finding.severity), key=SEVERITIES.index, default=None),
        "paths": [path for e in peers for path in (*e.files, e.finding.path) if path],
        "origin": "review",
        "key": f"{session.source.name} {min(e.mark for e in peers)}",
    }
