"""Verifying a claim by trying to break it."""

from typing import TYPE_CHECKING

from holdwater.core.bundle import import_on_use

if TYPE_CHECKING:
    from . import attempts as attempts
    from . import bench as bench
    from . import change as change
    from . import history as history
    from . import model as model
    from . import plan as plan
    from . import probes as probes
    from . import report as report
    from . import report_format as report_format
    from . import suite as suite
    from . import verdict as verdict
else:
    __getattr__ = import_on_use(__name__)
