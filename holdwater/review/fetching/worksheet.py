"""The blank decisions file that `fetch` leaves, to be filled in."""

import contextlib
from collections.abc import Sequence

from holdwater.core import digest, files, render, secrets
from holdwater.core.errors import BadInput
from holdwater.core.values import Limits
from holdwater.review.model.pull_request import Item
from holdwater.review.model.records import SERIOUS, Finding
from holdwater.review.state.session import Session


def write_blank(session: Session, items: Sequence[Item | Finding], limits: Limits) -> bool:
    """False if the file holds decisions that were not assessed yet: those are kept."""
    path = session.decisions_file
    with contextlib.suppress(BadInput):
        if digest.of(files.read_text(path, limits.yaml_bytes)) != session.worksheet:
            return False
    blank = secrets.mask(render.render("review/decisions.yaml", items=items, serious=SERIOUS))
    files.write_atomically(path, blank)
    session.worksheet = digest.of(blank)
    return True
