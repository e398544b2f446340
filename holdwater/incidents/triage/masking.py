"""Notes quote logs, and logs hold credentials. An entry is masked before any of it is cut, compared or shown."""

from holdwater.core import secrets, text
from holdwater.incidents.model import Entry, Excluded


def line(told: str) -> str:
    return secrets.mask_output(text.visible(told))


def excluded(left_out: Excluded) -> Excluded:
    """Only its id is ever shown."""
    note, why = left_out
    shown = note.id and line(note.id)
    return left_out if shown == note.id else Excluded(note._replace(id=shown), why)


def entry(note: Entry) -> Entry:
    whole = "\n".join([note.id or "", note.title or "", *note.tags, *note.paths, *note.parts.values()])
    if line(whole) == whole:
        return note
    return note._replace(
        id=note.id and line(note.id),
        title=note.title and line(note.title),
        tags=tuple(map(line, note.tags)),
        paths=tuple(map(line, note.paths)),
        parts={role: line(told) for role, told in note.parts.items()},
    )
