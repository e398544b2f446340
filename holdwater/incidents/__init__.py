"""Triaging the incidents in notes."""

from typing import TYPE_CHECKING

from holdwater.core.bundle import import_on_use

if TYPE_CHECKING:
    pass
else:
    __getattr__ = import_on_use(__name__)
