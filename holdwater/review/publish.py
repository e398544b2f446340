"""One run of `publish`: the commits reach the pull request first, and only then does any reply go out."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from holdwater.core import cli, text
from holdwater.core.errors import Gate, RemoteFailed
from holdwater.review import approval, branch, checks, history, intake, push, replies, status, worktree
from holdwater.review.forges import Doubt, RateLimited, pending_review
from holdwater.review.ledger import Ledger
from holdwater.review.push import Destination
from holdwater.review.session import Entry, Hold
from holdwater.review.workspace import Workspace

Teach = Callable[[Entry], Path]
_GONE = Hold("its commit is not on the branch, or was undone there", "commit")


class Publication:
    def __init__(self, space: Workspace, dry_run: bool) -> None:
        self._space, self._session, self._config, self._dry_run = space, space.session, space.config, dry_run
        self._plan, self._baseline = space.approved()
        self._forge = intake.forge_of(space.session, space.config)
        self._destination: Destination | None = None
        self._cited: dict[str, list[str]] = {}  # by item, the commits that were seen on the pull request
        self.pushed = False
        self.replied: list[dict[str, str]] = []
        self.resolved: list[str] = []
        self.lessons: set[str] = set()
        self.preview: dict[str, Any] = {"commits": [], "replies": []}
        self.held: dict[str, Hold] = {}

    def push(self) -> None:
        self._read()
        if not self._fixed():
            return
        checkout, repo = branch.require(self._session), self._space.repo
        self._destination = destination = push.find(self._space, checkout, self._pr.head.sha)
        tip = head = repo.git("rev-parse", "HEAD")
        if not destination:
            self._space.warn("There is no remote, so nothing was pushed. Push before you post these replies.")
        elif self._lacks_a_fix(destination, head):
            if self._before_push(destination.tip):
                self._read()  # a slow suite leaves time for the pull request to close
                self._require_branch(destination)
            if not self._dry_run:
                destination.push(head, self._plan.settings.timeout)
                self.pushed = True
                self._read()
        else:
            tip = destination.tip
        self._see_commits(tip if self._dry_run or not destination else self._agreed_tip(destination))

    def reply(self, teach: Teach) -> None:
        """After any write in doubt, the review is read again before anything else is written."""
        failures, pacing = 0, self._config.PACING
        while True:
            posted = len(self.replied)
            try:
                self._await_late_arrivals()
                self._post_what_is_due()
                break
            except Doubt as doubt:
                failures = 1 if len(self.replied) > posted else failures + 1
                if failures >= pacing.tries:
                    raise
                cli.progress(f"{doubt.message} Reading the review to see whether the reply arrived.")
                self._refresh()
        for entry in () if self._dry_run else self._session.open_entries:
            if entry.reply is not None and not entry.closed:
                self._close(entry, teach)

    def outcome(self) -> dict[str, Any]:
        session = self._session
        return {
            "pushed": self.pushed,
            "replied": self.replied,
            "resolved": self.resolved,
            "recorded": sorted(self.lessons),
            "held": [{"id": id, "why": hold.why} for id, hold in self.held.items()],
            "waiting": [entry.id for entry in session.open_entries if entry.waiting],
            "outbox": str(session.outbox) if session.source.files else None,
            "dry_run": self.preview if self._dry_run else None,
            "warnings": self._space.warnings,
            "next": cli.command("publish") if self._dry_run and not self.held else status.next_step(session),
        }

    def _read(self) -> None:
        self._pr = self._forge.read()
        if self._pr.state != "open":
            raise Gate(f"The pull request is {self._pr.state}.", f"Reopen it, or: {cli.command('abort')}")
        if any(review.pending for review in self._pr.reviews if self._pr.viewer in (None, review.author.login)):
            raise pending_review()
        self._session.head |= {key: value for key, value in self._pr.head._asdict().items() if value}
        self._ledger = Ledger(self._pr)

    def _refresh(self) -> None:
        seen = self._pr.head.sha
        self._read()
        if self._destination and self._pr.head.sha != seen:
            self._see_commits(self._agreed_tip(self._destination))

    def _fixed(self) -> list[Entry]:
        entries = self._session.open_entries
        return [e for e in entries if e.decision == "address" and e.fixes and (e.reply is None or e.unpushed)]

    def _lacks_a_fix(self, destination: Destination, head: str) -> bool:
        repo, style = self._space.repo, self._config.COMMIT
        destination.download()
        if history.is_ancestor(repo, head, destination.tip):
            return False
        here, there = history.History(repo, head, style), history.History(repo, destination.tip, style)
        if not any(here.standing(entry) and not there.standing(entry) for entry in self._fixed()):
            return False
        if not history.is_ancestor(repo, destination.tip, head):
            raise destination.diverged()
        return True

    def _before_push(self, tip: str) -> bool:
        """The gates, then the slow suite. Returns whether there was one."""
        repo, session = self._space.repo, self._session
        listed = {sha for sha, _ in self._plan.carried}
        others = history.others(repo, tip, session.entries.values(), self._config.COMMIT)
        if unlisted := [f"{c.sha[:7]} {text.one_line(c.lines[0], 80)}" for c in others if c.sha not in listed]:
            session.head["sha"] = tip
            session.save()
            message = f"The push would carry {text.count(len(unlisted), 'commit')} that the plan did not list."
            raise Gate(message, approval.show_again(), output="\n".join(unlisted))
        tree = worktree.read(repo)
        if behind := {path for entry in self._fixed() for path in entry.files} & tree.changes.keys():
            self._space.warn(f"The uncommitted changes in {worktree.some(behind)} are not pushed.")
        commands = self._plan.settings.before_push
        if self._dry_run:
            going = history.log(repo, "--first-parent", "--reverse", f"{tip}..HEAD")
            self.preview["commits"] = [{"sha": commit.sha, "subject": commit.lines[0]} for commit in going]
        elif commands:
            files = repo.names("diff-tree", "-r", "--name-only", "--no-renames", tip, "HEAD")
            step = "Mend it with a follow-up `commit ID`, then publish again. Nothing was pushed or posted."
            return bool(
                checks.Checks(self._space, self._plan, self._baseline, tree).all_pass(commands, files, (), step)
            )
        return False

    def _require_branch(self, destination: Destination) -> str:
        if not destination.look():
            raise Gate(f"The branch {destination.label} was deleted.", "Restore it, then publish again.")
        return destination.tip

    def _agreed_tip(self, destination: Destination) -> str:
        """GitHub takes a moment to notice a push. Until it has, a commit cannot be said to be on the pull request."""
        pacing = self._config.PACING
        for tried in range(pacing.tries + 2):
            if self._pr.head.sha in ("", destination.tip) or self._pr.head.sha == self._require_branch(destination):
                destination.download()
                return destination.tip
            time.sleep(pacing.first_retry * 2**tried)
            self._read()
        raise RemoteFailed(
            f"The pull request does not show the newest commit of {destination.label}, so no fix was reported.",
            "Publish again in a minute. If this lasts, check that the remote is the pull request's.",
        )

    def _see_commits(self, tip: str) -> None:
        there = history.History(self._space.repo, tip, self._config.COMMIT)
        for entry in self._fixed():
            self._cited[entry.id] = [commit.sha for commit in there.standing(entry)]
            if not self._cited[entry.id]:
                self.held[entry.id] = _GONE
            elif not self._dry_run:
                self._session.update(entry.id, pushed=entry.fixes[-1].sha)
        if not self._dry_run:
            self._session.head["sha"] = tip
            self._session.save()

    def _await_late_arrivals(self) -> None:
        """A write that got no answer may still be landing."""
        unseen = [e.sent_at for e in self._unanswered() if e.sent_at and not self._ledger.answer_to(e)]
        if unseen:
            wait = self._config.PACING.after_doubt
            time.sleep(min(wait, max(0.0, max(unseen) + wait - time.time())))
            self._refresh()

    def _unanswered(self) -> list[Entry]:
        return [entry for entry in self._session.open_entries if entry.reply is None and not entry.waiting]

    def _post_what_is_due(self) -> None:
        due = [(entry, self._cited.get(entry.id, [])) for entry in self._unanswered() if self._is_due(entry)]
        self._session.held = self.held
        if self._dry_run:
            self.preview["replies"] = [post._asdict() for post in replies.posts(due)]
            return
        self._session.save()
        for post in replies.posts(due):
            cli.progress(f"Replying to {worktree.some(post.ids)}")
            self._journal(post.ids, sent_at=time.time())
            try:
                url = self._forge.post(post.body, post.thread)
            except Doubt:
                self._journal(post.ids, sent_at=time.time())
                raise
            except (RemoteFailed, Gate):
                self._journal(post.ids, sent_at=0)
                raise
            self._journal(post.ids, sent_at=0, reply=url or "posted")
            self.replied += [{"id": id, "url": url} for id in post.ids]

    def _is_due(self, entry: Entry) -> bool:
        if found := self._ledger.answer_to(entry):
            message, decision = found
            self._session.update(entry.id, sent_at=0, reply=message.url or "posted", closed=decision != entry.decision)
            if entry.sent_at:
                self.replied.append({"id": entry.id, "url": message.url})
            else:
                self._space.warn(f"{entry.id} already has its reply ({decision}), so it gets no second one.")
        elif self._ledger.is_gone(entry):
            self._session.update(entry.id, sent_at=0, reply="", closed=True)
            self._space.warn(f"{entry.id} is no longer in the review, so it gets no reply.")
        else:
            if why := self._ledger.news(entry):
                self.held.setdefault(entry.id, Hold(why, "fetch"))
            return entry.id not in self.held
        if not entry.unpushed:
            self.held.pop(entry.id, None)
        return False

    def _journal(self, ids: list[str], **changes: Any) -> None:
        for id in ids:
            self._session.update(id, **changes)
        self._session.save()

    def _close(self, entry: Entry, teach: Teach) -> None:
        thread = self._ledger.quiet_thread(entry)
        if thread and entry.id not in self.held and replies.resolves(entry, self._session):
            try:
                try:
                    self._forge.resolve(thread)
                except Doubt:  # unlike a reply, it can be done twice
                    self._forge.resolve(thread)
                self.resolved.append(entry.id)
            except RateLimited:
                raise
            except RemoteFailed as failure:
                self._space.warn(f"{entry.id} has its reply, but its thread was not resolved. {failure.message}")
        if entry.teaches and entry.id not in self.held:
            self.lessons.add(str(teach(entry)))
        self._journal([entry.id], closed=True)
