"""One run of `publish`: the pull request as last read, and the account of what has gone out."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from holdwater.core import cli
from holdwater.core.errors import Gate, RemoteFailed
from holdwater.core.values import Pacing
from holdwater.review.findings.ledger import Ledger
from holdwater.review.fixing.workspace import Workspace
from holdwater.review.forges import Forge
from holdwater.review.planning import progress, replies
from holdwater.review.publishing.destination import Destination
from holdwater.review.state.session import Session

Event = tuple[str, Any]  # a key of the outcome, and one member of it


class LiveReview:
    def __init__(self, forge: Forge, session: Session, pacing: Pacing) -> None:
        self.forge, self._session, self.pacing = forge, session, pacing
        self.read()

    def read(self) -> None:
        self.pr = pr = self.forge.read()
        if pr.state != "open":
            raise Gate(f"The pull request is {pr.state}.", f"Reopen it, or: {cli.command('abort')}")
        if any(review.pending for review in pr.reviews if pr.viewer in (None, review.author.login)):
            raise Gate.worded("pending_review")
        self._session.head |= {key: value for key, value in pr.head._asdict().items() if value}
        self.ledger = Ledger(pr)

    def agreed_tip(self, destination: Destination) -> str:
        """GitHub takes a moment to notice a push. Until it has, a commit cannot be said to be on the pull request."""
        for tried in range(self.pacing.tries + 2):
            if self.pr.head.sha in ("", destination.tip) or self.pr.head.sha == destination.require():
                destination.download()
                return destination.tip
            time.sleep(self.pacing.first_retry * 2**tried)
            self.read()
        raise RemoteFailed.worded("head_lags", destination.label)


class Publication(NamedTuple):
    space: Workspace
    review: LiveReview
    dry_run: bool
    tell: Callable[[Event], None]


def outcome(space: Workspace, events: Iterable[Event], dry_run: bool) -> dict[str, Any]:
    session, told = space.session, defaultdict(list)
    for key, member in events:
        told[key].append(member)
    return {
        "pushed": bool(told["pushed"]),
        "replied": told["replied"],
        "resolved": told["resolved"],
        "recorded": sorted(set(told["recorded"])),
        "held": [{"id": id, "why": hold.why} for id, hold in session.held.items()],
        "waiting": [entry.id for entry in session.open_entries if entry.waiting],
        "outbox": str(session.outbox) if session.source.files else None,
        "dry_run": {"commits": told["commits"], "replies": told["replies"]} if dry_run else None,
        "reworded": replies.reworded(session.open_entries),
        "warnings": space.warnings,
        "next": cli.command("publish") if dry_run and not session.held else progress.next_step(session),
    }
