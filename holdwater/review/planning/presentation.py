"""The plan as the user is shown it."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from holdwater.core import text
from holdwater.core.settings import FILE
from holdwater.core.values import CommitFormat
from holdwater.review.checkout import generated, git_hooks, paths, worktree
from holdwater.review.model.records import Entry, Plan
from holdwater.review.planning import confirm, message, replies
from holdwater.review.state import branch
from holdwater.review.state.session import Session


def describe(session: Session, plan: Plan, style: CommitFormat) -> dict[str, Any]:
    """As JSON, which is also all that its template shows."""
    groups, entries = session.groups(), session.open_entries
    steps = _steps(plan) if groups or not entries else []
    return {
        "plan_id": plan.id,
        "pr": {"repo": session.source.repo, "number": session.source.number},
        "commits": [_commit(group) for group in groups],
        "replies": [_reply(entry, session) for entry in entries if entry.decision != "skip" and entry.reply is None],
        "skipped": [_about(entry) for entry in entries if entry.decision == "skip"],
        "undecided": session.undecided,
        "commands": [step["run"] for step in steps],
        "steps": steps,
        "hooks": git_hooks.shown(session.repo) if groups else [],
        "co_authors": list(dict.fromkeys(name for g in groups for name in message.co_authors(g, plan, style))),
        "push_to": branch.destination_name(session) if groups else None,
        "carried": [{"sha": sha, "subject": subject} for sha, subject in plan.carried],
        "changes": plan.changes,
        "outbox": bool(session.source.files),
        "warnings": _warnings(session, plan),
    }


def _steps(plan: Plan) -> list[dict[str, Any]]:
    rules = plan.settings
    stages = {"regenerate": rules.regenerate, "verify": rules.verify or (), "before_push": rules.before_push}
    return [
        {"stage": stage, **command._asdict(), "script": plan.scripts.get(command.run)}
        for stage, commands in stages.items()
        for command in commands
    ]


def _commit(group: list[Entry]) -> dict[str, Any]:
    return {
        "ids": [entry.id for entry in group],
        "group": group[0].group or None,
        "files": sorted({path for entry in group for path in entry.files}),
        "sha": None if any(entry.waiting for entry in group) else group[0].fixes[-1].sha,
    }


def _about(entry: Entry) -> dict[str, Any]:
    return {"id": entry.id, "to": entry.finding.author, "place": entry.finding.place, "title": entry.finding.title}


def _reply(entry: Entry, session: Session) -> dict[str, Any]:
    return _about(entry) | {
        "decision": entry.decision,
        "body": replies.words(entry, [fix.sha for fix in entry.fixes] or ["<commit>"]),
        "resolves": replies.resolves(entry, session),
    }


def _warnings(session: Session, plan: Plan) -> list[str]:
    groups = [group for group in session.groups() if any(entry.waiting for entry in group)]
    if not groups:
        return []
    return [*_about_files(groups), *_about_fixes(session, plan, groups), *_about_the_checkout(session)]


def _about_files(groups: list[list[Entry]]) -> Iterator[str]:
    uses = Counter(path for group in groups for path in {path for entry in group for path in entry.files})
    if shared := [path for path, count in uses.items() if count > 1]:
        yield f"Several commits share {text.some(shared)}: edit and commit them one after the other."
    if bare := [group[0].id for group in groups if not any(entry.files for entry in group)]:
        yield f"No file is planned for {text.some(bare)}: give `files`, or `--also PATH` at commit."


def _about_fixes(session: Session, plan: Plan, groups: list[list[Entry]]) -> Iterator[str]:
    entries, rules = [entry for group in groups for entry in group], plan.settings
    if not rules.verify:
        yield "No formatter, linter or test was found, so nothing verifies the fixes. Name one: assess --verify CMD."
    made = generated.commented_on(session.repo, entries, rules.regenerate)
    if stuck := [path for path in made if not any(paths.matches(path, rule.outputs) for rule in rules.regenerate)]:
        yield f"Nothing rebuilds the generated {text.some(stuck)}, under review: add `regenerate` to {FILE}."
    untaught = [entry.id for entry in entries if entry.teaches and not entry.prevent]
    if untaught and not plan.by_hand:
        yield f"The fix for {text.some(untaught)} becomes a lesson: give it `prevent`, here or at commit."


def _about_the_checkout(session: Session) -> Iterator[str]:
    if dirty := confirm.users_work_in_the_plan(session, worktree.read(session.repo).changes):
        yield f"Uncommitted changes in {text.some(dirty)}: commit them first, or `confirm --include` them."
    if branch.is_behind(session):
        yield "The checkout lacks the pull request's newest commit: `git pull` first, or the push will be rejected."
