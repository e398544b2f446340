"""Turns decisions into the plan that the user approves."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from holdwater.core import cli, digest
from holdwater.core.errors import Gate
from holdwater.core.values import Config
from holdwater.review.checkout import commits, generated, git_hooks, toolchain, worktree
from holdwater.review.model.records import Entry, Plan
from holdwater.review.planning import approval, confirm, message, replies
from holdwater.review.state import branch
from holdwater.review.state.session import Session


def merge(session: Session, decided: Sequence[Entry], config: Config) -> list[str]:
    """Lay the decisions over the earlier ones, keeping the commits made. Returns what changed."""
    midway = bool(session.open_entries)
    head = session.repo.commit_of("HEAD")
    past = commits.History(session.repo, head, config.COMMIT) if head else None
    changes = []
    for new in decided:
        old = session.entries.get(new.id)
        if old and (old.reply or old.sent_at) and old.finding.seen == new.finding.seen:
            if old.decision != new.decision:
                again = f"To answer once more, run `{cli.command('fetch', '--all')}` and assess it again."
                raise Gate(f"The reply to {new.id} ({old.decision}) has been sent.", again)
            changes += [f"{new.id}: left as it is, since its reply has been sent"] * (old.reason != new.reason)
            continue
        if old and not (old.reply or old.sent_at):
            new = _continued(old, new)
        if past and new.decision == "address" and not new.fixes:
            new = new._replace(fixes=tuple(commit.fix for commit in past.standing(new)))
        changes += [f"{new.id}: {change}" for change in _differences(old, new) if midway]
        session.entries[new.id] = new
        session.held.pop(new.id, None)
        session.hidden.pop(new.id, None)
    if not midway and session.open_entries:
        session.plan, session.baseline, session.confirmed = None, None, ""
    return changes


def _continued(old: Entry, new: Entry) -> Entry:
    return new._replace(
        finding=new.finding._replace(round=old.finding.round),
        fixes=old.fixes,
        pushed=old.pushed,
        verdict=old.verdict,
        suggested_on=old.suggested_on,
        told=old.told if new.reason == old.reason else "",
        cause=new.cause or old.cause,
        prevent=new.prevent or old.prevent,
    )


def _differences(old: Entry | None, new: Entry) -> list[str]:
    if not old or old.done:
        return [f"added ({new.decision})"]
    if old.decision != new.decision:
        return [f"{old.decision} -> {new.decision}"]
    changed = [name for name in ("reason", "files", "group") if getattr(old, name) != getattr(new, name)]
    changed += ["thread"] * (old.finding.text != new.finding.text)
    return [f"changed {', '.join(changed)}"] if changed else []


def make(session: Session, verify: Sequence[str], by_hand: bool, changes: list[str], config: Config) -> Plan:
    """The id covers all that the user is shown, so that their yes cannot be spent on anything else."""
    repo, entries = session.repo, session.open_entries
    earlier = session.plan
    # A follow-up to a finished plan needs no new decision, but it does need a yes to commands that have changed.
    if not (entries or (earlier and (earlier.id != session.confirmed or approval.is_stale(session, earlier, config)))):
        raise Gate("There is nothing to plan.", "Give `assess` a file of decisions on what `fetch` listed.")
    verify = list(verify or (earlier.verify if earlier else ()))
    rules = approval.stated(repo.root, verify, config)
    if detected := rules.verify is None:
        rules = rules._replace(verify=toolchain.detect(repo.root))
    planned = {path for entry in entries for path in entry.files}
    if made := generated.explain(repo, planned, rules.regenerate):
        raise generated.refusal(made, "cannot be in the plan", "Put the source in `files`, and assess again.")
    base = branch.last_seen_tip(session) if session.groups() else None
    others = commits.others(repo, base, session.entries.values(), config.COMMIT) if base else []
    carried = [[commit.sha, commit.lines[0]] for commit in others]
    approved = [(e.id, e.finding.text, e.decision, e.reason, e.files, e.group) for e in entries]
    scripts = approval.scripts(repo.root, rules)
    here = "" if session.head.get("branch") else repo.branch() or "HEAD"
    id = "p" + digest.of(session.source[:3], sorted(approved), rules, scripts, carried, by_hand, here)[:9]
    if earlier and earlier.id == id and not changes:
        changes = earlier.changes  # the same plan has the same pages
    return Plan(id, rules, approval.basis(repo.root), detected, scripts, verify, by_hand, here, carried, changes)


def describe(session: Session, plan: Plan, config: Config) -> dict[str, Any]:
    """The plan as JSON, which is also all that its template shows."""
    rules, groups = plan.settings, session.groups()
    stages = {"regenerate": rules.regenerate, "verify": rules.verify or (), "before_push": rules.before_push}
    steps = [
        {"stage": stage, **c._asdict(), "script": plan.scripts.get(c.run)}
        for stage, commands in stages.items()
        for c in (commands if groups or not session.open_entries else ())
    ]
    return {
        "plan_id": plan.id,
        "pr": {"repo": session.source.repo, "number": session.source.number},
        "commits": [
            {
                "ids": [entry.id for entry in group],
                "group": group[0].group or None,
                "files": sorted({path for entry in group for path in entry.files}),
                "sha": None if any(entry.waiting for entry in group) else group[0].fixes[-1].sha,
            }
            for group in groups
        ],
        "replies": [_reply(entry, session) for entry in _to_answer(session)],
        "skipped": [_about(entry) for entry in session.open_entries if entry.decision == "skip"],
        "undecided": session.undecided,
        "commands": [step["run"] for step in steps],
        "steps": steps,
        "hooks": git_hooks.shown(session.repo) if groups else [],
        "co_authors": list(dict.fromkeys(name for g in groups for name in message.co_authors(g, plan, config.COMMIT))),
        "push_to": branch.destination_name(session) if groups else None,
        "carried": [{"sha": sha, "subject": subject} for sha, subject in plan.carried],
        "changes": plan.changes,
        "outbox": bool(session.source.files),
        "warnings": list(_warnings(session, plan)),
    }


def _to_answer(session: Session) -> list[Entry]:
    return [entry for entry in session.open_entries if entry.decision != "skip" and entry.reply is None]


def _about(entry: Entry) -> dict[str, Any]:
    return {"id": entry.id, "to": entry.finding.author, "place": entry.finding.place, "title": entry.finding.title}


def _reply(entry: Entry, session: Session) -> dict[str, Any]:
    return _about(entry) | {
        "decision": entry.decision,
        "body": replies.words(entry, [fix.sha for fix in entry.fixes] or ["<commit>"]),
        "resolves": replies.resolves(entry, session),
    }


def _warnings(session: Session, plan: Plan) -> Iterator[str]:
    groups = [group for group in session.groups() if any(entry.waiting for entry in group)]
    uses = Counter(path for group in groups for path in {path for entry in group for path in entry.files})
    if shared := [path for path, count in uses.items() if count > 1]:
        yield f"Several commits share {worktree.some(shared)}: edit and commit them one after the other."
    if bare := [group[0].id for group in groups if not any(entry.files for entry in group)]:
        yield f"No file is planned for {worktree.some(bare)}: give `files`, or `--also PATH` at commit."
    if groups and not plan.settings.verify:
        yield "No formatter, linter or test was found, so nothing verifies the fixes. Name one: assess --verify CMD."
    untaught = [entry.id for group in groups for entry in group if entry.teaches and not entry.prevent]
    if untaught and not plan.by_hand:
        yield f"The fix for {worktree.some(untaught)} becomes a lesson: give it `prevent`, here or at commit."
    if dirty := confirm.users_work_in_the_plan(session, worktree.read(session.repo).changes if groups else ()):
        yield f"Uncommitted changes in {worktree.some(dirty)}: commit them first, or `confirm --include` them."
    if groups and branch.is_behind(session):
        yield "The checkout lacks the pull request's newest commit: `git pull` first, or the push will be rejected."
