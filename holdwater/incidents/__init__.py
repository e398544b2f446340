"""Triaging the incidents in notes."""

from typing import TYPE_CHECKING

from holdwater.core.bundle import import_on_use

if TYPE_CHECKING:
    from . import lessons as lessons
else:
    __getattr__ = import_on_use(__name__)
