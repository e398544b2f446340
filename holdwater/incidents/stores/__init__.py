"""One small reader for each kind of store. Stores are read, never changed.

A markdown store has `claims(note)` and `entries(note, warn)`; a JSON store has `claims(record)` and
`reshape(record)`, which puts a record in the plain diary's terms. reading.py lists them, and discovery.py knows
where they are kept.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from holdwater.core.bundle import import_on_use

Warn = Callable[[str], None]

if TYPE_CHECKING:
    from . import discovery as discovery
    from . import reading as reading
else:
    __getattr__ = import_on_use(__name__)
