"""Notes quote logs, and logs hold credentials. An entry is masked before any of it is cut, compared or shown."""

from __future__ import annotations

import re

from holdwater.core import secrets, text
from holdwater.incidents.model import Entry, Excluded

_NAME = r"(?:pass(?:word|wd|phrase)|secret|token|api[ _-]?key)"
_VALUE = r"(?![\[$<{/~-])[^\s\"'`,;&()*]{6,200}(?<![.:])"
# After a word, prose is common ("the token was expired"), so the value must mix letters and digits.
_MIXED = rf"(?=[^\s\"'`]{{0,200}}\d)(?=[^\s\"'`]{{0,200}}[A-Za-z])(?!\w{{0,40}}[-_.(/=]\w)(?!\d+[a-z]{{1,7}}\b){_VALUE}"
# The ways in which people write a credential into a note: in markdown, in a sentence, in a pasted command.
_IN_NOTES = re.compile(
    r"(?=[-_PpSsTtAaCcm])(?:"  # most characters start none of them, and are passed over at once
    rf"((?i:{_NAME})[*`]{{0,2}} (?:was|is) [`\"']?){_MIXED}"
    rf"|((?i:{_NAME})[*`]{{0,2}}:[*]{{0,2}} [`\"']?)(?=[^\s`]{{0,200}}\d){_VALUE}(?![\w(])"
    rf"|(--(?:[a-z]{{1,20}}-)?{_NAME} [\"']?)(?=\S{{0,200}}\d){_VALUE}"
    rf"|((?:_PASS|_PWD|AccountKey|\bPwd)=[\"']?){_VALUE}"
    rf"|(\b(?:mysql|mariadb)\w* [^\n]{{0,200}}?(?<= )-p[\"']?){_VALUE}"
    rf"|(\bcurl [^\n]{{0,200}}?(?<= )(?:-u ?|--user )[\"']?[^\s:]{{1,100}}:){_VALUE}"
    r"|((?i:\bcookie): [\w.-]{1,60}=)[\w%.+/=-]{12,}(?:; [\w.-]{1,60}=[\w%.+/=-]+)*)"
)
# The pattern needs one of these in the text. Looking for them first is far quicker.
_CLUES = (
    *("passw", "passphrase", "_pass=", "pwd=", "secret", "token", "apikey", "api key", "api_key", "api-key"),
    *("accountkey=", "mysql", "mariadb", "curl ", "cookie:"),
)


class Masker:
    def __init__(self) -> None:
        self._known = secrets.environment_secrets()

    def line(self, told: str) -> str:
        told = secrets.mask(text.visible(told), self._known)
        if any(map(told.lower().__contains__, _CLUES)):
            return _IN_NOTES.sub(lambda found: found.group(found.lastindex or 0) + secrets.MASK, told)
        return told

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
