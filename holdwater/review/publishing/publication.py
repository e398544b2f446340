"""One run of `publish`: the pull request as last read, the fixes that were seen on it, and what has gone out."""

from __future__ import annotations

import time
from typing import Any

from holdwater.core import cli
from holdwater.core.errors import Gate, RemoteFailed
from holdwater.review.checkout import commits
from holdwater.review.fetching import intake
from holdwater.review.findings.ledger import Ledger
from holdwater.review.fixing.workspace import Workspace
from holdwater.review.forges import pending_review
from holdwater.review.model.records import Entry, Hold
from holdwater.review.planning import progress
from holdwater.review.publishing.destination import Destination

_GONE = Hold("its commit is not on the branch, or was undone there", "commit")


class Publication:
    def __init__(self, space: Workspace, dry_run: bool) -> None:
        self.space, self.session, self.config, self.dry_run = space, space.session, space.config, dry_run
        self.destination: Destination | None = None
        self.cited: dict[str, list[str]] = {}  # by item, the commits that were seen on the pull request
        self.held: dict[str, Hold] = {}
        self.pushed = False
        self.replied: list[dict[str, str]] = []
        self.resolved: list[str] = []
        self.lessons: set[str] = set()
        self.preview: dict[str, Any] = {"commits": [], "replies": []}

    def begin(self) -> None:
        self.plan, self.baseline = self.space.approved()
        self.forge = intake.forge_of(self.session, self.config)
        self.read()

    def read(self) -> None:
        self.pr = pr = self.forge.read()
        if pr.state != "open":
            raise Gate(f"The pull request is {pr.state}.", f"Reopen it, or: {cli.command('abort')}")
        if any(review.pending for review in pr.reviews if pr.viewer in (None, review.author.login)):
            raise pending_review()
        self.session.head |= {key: value for key, value in pr.head._asdict().items() if value}
        self.ledger = Ledger(pr)

    def read_again(self) -> None:
        self.read()
        if self.destination:
            self.destination.require()
            self.see_commits(self.agreed_tip(self.destination))

    def fixed(self) -> list[Entry]:
        entries = self.session.open_entries
        return [e for e in entries if e.decision == "address" and e.fixes and (e.reply is None or e.unpushed)]

    def agreed_tip(self, destination: Destination) -> str:
        """GitHub takes a moment to notice a push. Until it has, a commit cannot be said to be on the pull request."""
        pacing = self.config.PACING
        for tried in range(pacing.tries + 2):
            if self.pr.head.sha in ("", destination.tip) or self.pr.head.sha == destination.require():
                destination.download()
                return destination.tip
            time.sleep(pacing.first_retry * 2**tried)
            self.read()
        raise RemoteFailed(
            f"The pull request does not show the newest commit of {destination.label}, so no fix was reported.",
            "Publish again in a minute. If this lasts, check that the remote is the pull request's.",
        )

    def see_commits(self, tip: str) -> None:
        there = commits.History(self.space.repo, tip, self.config.COMMIT)
        for entry in self.fixed():
            self.cited[entry.id] = [commit.sha for commit in there.standing(entry)]
            if not self.cited[entry.id]:
                self.held[entry.id] = _GONE
            if not self.dry_run:
                self.session.update(entry.id, pushed=entry.fixes[-1].sha if self.cited[entry.id] else "")
        if not self.dry_run:
            self.session.head["sha"] = tip
            self.session.save()

    def outcome(self) -> dict[str, Any]:
        session = self.session
        return {
            "pushed": self.pushed,
            "replied": self.replied,
            "resolved": self.resolved,
            "recorded": sorted(self.lessons),
            "held": [{"id": id, "why": hold.why} for id, hold in self.held.items()],
            "waiting": [entry.id for entry in session.open_entries if entry.waiting],
            "outbox": str(session.outbox) if session.source.files else None,
            "dry_run": self.preview if self.dry_run else None,
            "warnings": self.space.warnings,
            "next": cli.command("publish") if self.dry_run and not self.held else progress.next_step(session),
        }
