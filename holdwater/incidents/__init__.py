"""Triaging the incidents in notes."""

from typing import TYPE_CHECKING

from holdwater.core.bundle import import_on_use

if TYPE_CHECKING:
    from . import dates as dates
    from . import duplicates as duplicates
    from . import fields as fields
    from . import lessons as lessons
    from . import masking as masking
    from . import model as model
    from . import ranking as ranking
    from . import recurring as recurring
    from . import report as report
    from . import search as search
    from . import severity as severity
    from . import stores as stores
    from . import subsystem as subsystem
    from . import tasks as tasks
else:
    __getattr__ = import_on_use(__name__)
