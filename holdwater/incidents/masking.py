"""Notes quote logs, and logs hold credentials. An entry is masked before any of it is cut, compared or shown."""

from __future__ import annotations

from holdwater.core import secrets, text
from holdwater.incidents.model import Entry, Excluded


class Masker:
    def __init__(self) -> None:
        self._known = secrets.environment_secrets()

    def line(self, told: str) -> str:
        return secrets.mask(text.visible(told), self._known)

    def excluded(self, excluded: Excluded) -> Excluded:
        """Only its id is ever shown."""
        entry, why = excluded
        shown = entry.id and self.line(entry.id)
        return excluded if shown == entry.id else Excluded(entry._replace(id=shown), why)

    def entry(self, entry: Entry) -> Entry:
        whole = "\n".join([entry.id or "", entry.title or "", *entry.tags, *entry.paths, *entry.parts.values()])
        if self.line(whole) == whole:
            return entry
        return entry._replace(
            id=entry.id and self.line(entry.id),
            title=entry.title and self.line(entry.title),
            tags=tuple(map(self.line, entry.tags)),
            paths=tuple(map(self.line, entry.paths)),
            parts={role: self.line(told) for role, told in entry.parts.items()},
        )
