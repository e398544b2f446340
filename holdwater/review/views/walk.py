"""Takes a person at a terminal through the ten stages. All progress is stored, so Ctrl-C loses none of it."""

import argparse
import json
from collections.abc import Callable
from typing import Any

from holdwater.core import cli, files, text
from holdwater.core.errors import BadInput, CheckFailed, Gate
from holdwater.core.values import CommitFormat, Limits
from holdwater.review.model.records import Entry, Finding
from holdwater.review.planning import message
from holdwater.review.state import session
from holdwater.review.state.fetched import Fetched
from holdwater.review.state.session import Session
from holdwater.review.views import screen, show

_DECISIONS = {"a": "address", "d": "defer", "g": "disagree", "r": "answer", "s": "skip", "l": "later", "e": "end here"}
_REASONS = {
    "address": "What will change? It goes into the commit and the reply (optional)",
    "defer": "Why not now, and where is it tracked? This is your reply",
    "disagree": "Why is the code right as it is? This is your reply",
    "answer": "Your answer",
}


class Walk:
    def __init__(self, run: Callable[..., cli.Result], style: CommitFormat, limits: Limits) -> None:
        self._run, self._style, self._screen = run, style, screen.Screen(limits)
        self._listed: dict[str, dict[str, Any]] = {}

    @property
    def _session(self) -> Session:
        return session.current()

    def through(self, options: argparse.Namespace) -> cli.Result:
        listing = self._fetch(options)
        review = self._session
        if not (review.listed or review.open_entries) or not review.checkout:
            return listing
        self._screen.overview(review.source.name, listing.data, len(review.open_entries))
        self._listed = {item["id"]: item for item in listing.data["items"]}
        is_under_way = bool(review.plan and review.confirmed == review.plan.id and review.open_entries)
        again = [id for id, hold in review.held.items() if hold.step == "assess"]
        self._assess([*again, *([] if is_under_way else review.undecided)])
        if not self._session.open_entries:
            return cli.Result({}, "Nothing was decided, so nothing has changed.")
        while self._confirm():
            while (group := self._next_fix()) and (outcome := self._fix(group)) == "committed":
                pass
            if not group:
                return self._publish()
            if outcome == "stop":
                return _paused("Your edits and commits are kept.")
            self._assess([entry.id for entry in group])
        return _paused("Not confirmed, so nothing more was done. Your decisions are kept.")

    def _next_fix(self) -> list[Entry] | None:
        review = self._session
        lost = {id for id, hold in review.held.items() if hold.step == "commit"}
        return next((group for group in review.groups() if any(e.waiting or e.id in lost for e in group)), None)

    def _fetch(self, options: argparse.Namespace) -> cli.Result:
        """With no review named, an unfinished one goes on, wherever it came from."""
        preset = {name: getattr(options, name) for name in ("pr", "repo", "files", "viewer", "all")}
        earlier = session.find()
        if earlier and not (options.pr or options.repo or options.files):
            source, branch = earlier.source, earlier.head.get("branch")
            if earlier.open_entries or (source.files and earlier.undecided):
                if source.files:
                    preset |= {"files": source.files, "viewer": source.viewer}
                elif branch == earlier.repo.branch():
                    preset |= {"pr": f"{source.host}/{source.repo}/pull/{source.number}"}
        self._screen.stage("Fetch and filter")
        with self._screen.busy("Reading the review"):
            return self._run("fetch", **preset)

    def _assess(self, ids: list[str]) -> None:
        fetched = Fetched(self._session)
        for number, id in enumerate(ids, 1):
            finding, item = fetched.require(id), self._listed.get(id, {})
            self._screen.stage(f"Assess {number} of {len(ids)}")
            self._screen.finding(finding, item, show.excerpt(self._session.repo, finding, fetched.local_head, 5))
            while (decision := self._screen.choose("Your decision", _DECISIONS)) != "later":
                if decision == "end here":
                    return
                try:
                    self._submit(self._details(finding, decision, item.get("same_as")))
                    break
                except (BadInput, Gate) as problem:
                    self._screen.problem(problem)

    def _details(self, finding: Finding, decision: str, same_as: str | None) -> list[dict[str, Any]]:
        entry: dict[str, Any] = {"id": finding.id, "decision": decision}
        if decision != "skip":
            entry["reason"] = self._screen.ask(_REASONS[decision], required=decision != "address")
        if decision != "address":
            return [entry]
        named = self._screen.ask("Files to edit, with commas between", finding.path or "", required=True)
        entry["files"] = [named] if named == finding.path else [n.strip() for n in named.split(",") if n.strip()]
        twin = self._session.entries.get(same_as or "")
        question = "It repeats an earlier point. One commit for both?"
        if twin and twin.waiting and self._screen.agrees(question, default=True):
            group = {"group": twin.group or f"like-{twin.id}"}
            first = {"id": twin.id, "decision": "address", "reason": twin.reason, "files": twin.files}
            return [first | group, entry | group]
        return [entry]

    def _submit(self, entries: list[dict[str, Any]]) -> None:
        path = self._session.folder / "answer.json"
        files.write_atomically(path, json.dumps(entries))
        self._run("assess", str(path))

    def _confirm(self) -> bool:
        if not self._session.open_entries:
            return True
        self._ask_for_a_check()
        while True:
            plan = self._run("assess")
            id = plan.data["plan_id"]
            if self._session.confirmed == id:
                return True
            self._screen.stage("Confirm")
            self._screen.markdown(plan.words)
            answer = self._screen.choose("Go ahead with this plan?", {"y": "yes", "n": "no", "c": "change a decision"})
            if answer != "change a decision":
                break
            if entries := [entry for entry in self._session.open_entries if entry.reply is None]:
                self._assess([self._pick("Which one?", entries).id])
        if answer == "no":
            return False
        try:
            self._run("confirm", id)
        except Gate as gate:
            if not (dirty := gate.data.get("dirty")):
                raise
            if not self._screen.agrees(f"{text.some(dirty)} has your uncommitted changes. Let them into the fix?"):
                return False
            self._run("confirm", id, include=dirty)
        return True

    def _pick(self, question: str, entries: list[Entry]) -> Entry:
        labelled = {text.one_line(f"{e.id} {e.finding.place} {e.decision}: {e.finding.title}", 100): e for e in entries}
        return labelled[self._screen.choose(question, {str(n): label for n, label in enumerate(labelled, 1)})]

    def _ask_for_a_check(self) -> None:
        review = self._session
        if not review.plan or review.plan.settings.verify or review.confirmed or not review.groups():
            return
        if command := self._screen.ask("No tests were found. A command to run before each commit (optional)"):
            self._run("assess", verify=[command])

    def _fix(self, group: list[Entry]) -> str:
        """Ends as committed, stop or rethink."""
        first = group[0]
        self._screen.stage(f"Fix {first.finding.place}")
        self._screen.task(group)
        offered = any(entry.finding.suggestion is not None for entry in group)
        options: dict[str, Any] = {"suggestion": offered and self._screen.agrees("Apply the suggestion?", default=True)}
        options |= {"also": [], "without": []}
        edit = f"Edit {text.some({path for entry in group for path in entry.files})} in another window"
        while True:
            if not options["suggestion"] and (answer := self._screen.wait(edit)) != "go":
                return answer
            if "subject" not in options:
                options["subject"] = self._screen.ask("Commit subject", message.default_subject(group, self._style))
                if any(entry.teaches and not entry.prevent for entry in group):
                    options["prevent"] = self._screen.ask("For next time, what would have prevented it? (optional)")
            try:
                self._screen.say(self._commit(first.id, options).words, "green")
                return "committed"
            except (BadInput, CheckFailed, Gate) as problem:
                self._screen.problem(problem)
                options["suggestion"], edit = False, "Mend that"

    def _commit(self, id: str, options: dict[str, Any]) -> cli.Result:
        try:
            return self._run("commit", id, **options)
        except Gate as gate:
            if not (outside := gate.data.get("outside")):
                raise
        for path in outside:
            belongs = self._screen.agrees(f"{text.one_line(path)} has changed too. Is that part of this fix?")
            options["also" if belongs else "without"].append(str(self._session.repo.root / path))
        return self._run("commit", id, **options)

    def _publish(self) -> cli.Result:
        if not self._session.open_entries:
            return cli.Result({}, "Done. Nothing needs to be pushed or posted.")
        self._screen.stage("Push and reply")
        if not self._screen.agrees("Publish now?", default=True):
            return _paused("Nothing was pushed or posted.")
        result = self._run("publish")
        more = self._session.held or self._session.undecided
        data = {"next": f"For what is still open: {cli.command()}"} if more else {}
        return cli.Result(data, result.words, result.code)


def _paused(words: str) -> cli.Result:
    return cli.Result({"next": f"To go on: {cli.command()}"}, words, Gate.code)
