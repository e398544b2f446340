"""Resolving a pull request's review."""

from typing import TYPE_CHECKING

from holdwater.core.bundle import import_on_use

if TYPE_CHECKING:
    from . import checks as checks
    from . import commit as commit
    from . import confirm as confirm
    from . import decisions as decisions
    from . import demo as demo
    from . import draft as draft
    from . import filter as filter
    from . import intake as intake
    from . import lesson as lesson
    from . import listing as listing
    from . import plan as plan
    from . import posting as posting
    from . import publication as publication
    from . import push as push
    from . import regeneration as regeneration
    from . import session as session
    from . import show as show
    from . import status as status
    from . import suggestion as suggestion
    from . import verdicts as verdicts
    from . import walk as walk
    from . import workspace as workspace
else:
    __getattr__ = import_on_use(__name__)
