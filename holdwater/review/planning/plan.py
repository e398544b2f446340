"""Turns decisions into the plan that the user approves."""

from collections.abc import Sequence

from holdwater.core import cli, digest
from holdwater.core.errors import Gate
from holdwater.core.git import Repo
from holdwater.core.settings import Load
from holdwater.core.values import CommitFormat
from holdwater.review.checkout import commits, generated, paths, toolchain
from holdwater.review.model.records import Entry, Plan
from holdwater.review.planning import approval
from holdwater.review.state import branch
from holdwater.review.state.session import Session


def merge(session: Session, decided: Sequence[Entry], style: CommitFormat) -> list[str]:
    """Lay the decisions over the earlier ones, keeping the commits made. Returns what changed."""
    midway = bool(session.open_entries)
    head = session.repo.commit_of("HEAD")
    past = commits.History(session.repo, head, style) if head else None
    changes = []
    for new in decided:
        old = session.entries.get(new.id)
        if old and (old.reply or old.sent_at) and old.finding.seen == new.finding.seen:
            if old.decision != new.decision:
                again = f"To answer once more, run `{cli.command('fetch', '--all')}` and assess it again."
                raise Gate(f"The reply to {new.id} ({old.decision}) has been sent.", again)
            if old.reason != new.reason:
                changes.append(f"{new.id}: left as it is, since its reply has been sent")
            continue
        if old and not (old.reply or old.sent_at):
            new = _continued(old, new)
        if past and new.decision == "address" and not new.fixes:
            new = _with_earlier_fixes(session.repo, new, past)
        changes += [f"{new.id}: {change}" for change in _differences(old, new) if midway]
        session.entries[new.id] = new
        session.held.pop(new.id, None)
        session.hidden.pop(new.id, None)
    if not midway and session.open_entries:
        session.plan, session.baseline, session.confirmed = None, None, ""
    return changes


def _with_earlier_fixes(repo: Repo, entry: Entry, past: commits.History) -> Entry:
    """A trailer alone makes no fix: the commits must change a planned file."""
    found = past.standing(entry)
    changed = (path for commit in found for path in commits.files_of(repo, commit.sha))
    if any(paths.under(path, entry.files) or not entry.files for path in changed):
        return entry._replace(fixes=tuple(commit.fix for commit in found))
    return entry


def _continued(old: Entry, new: Entry) -> Entry:
    return new._replace(
        finding=new.finding._replace(round=old.finding.round),
        fixes=old.fixes,
        pushed=old.pushed,
        verdict=old.verdict,
        agreed=old.agreed,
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
    if old.finding.text != new.finding.text:
        changed.append("thread")
    return [f"changed {', '.join(changed)}"] if changed else []


def make(
    session: Session, verify: Sequence[str], by_hand: bool, changes: list[str], load: Load, style: CommitFormat
) -> Plan:
    """The id covers all that the user is shown, so that their yes cannot be spent on anything else."""
    repo, entries = session.repo, session.open_entries
    earlier = session.plan
    # A follow-up to a finished plan needs no new decision, but it does need a yes to commands that have changed.
    if not (entries or (earlier and (earlier.id != session.confirmed or approval.is_stale(session, earlier, load)))):
        raise Gate("There is nothing to plan.", "Give `assess` a file of decisions on what `fetch` listed.")
    verify = list(verify or (earlier.verify if earlier else ()))
    rules = approval.stated(repo.root, verify, load)
    if detected := rules.verify is None:
        rules = rules._replace(verify=toolchain.detect(repo.root))
    planned = {path for entry in entries for path in entry.files}
    if made := generated.explain(repo, planned, rules.regenerate):
        raise generated.refusal(made, "cannot be in the plan", "Put the source in `files`, and assess again.")
    base = branch.last_seen_tip(session) if session.groups() else None
    others = commits.others(repo, base, session.entries.values(), style) if base else []
    carried = [[commit.sha, commit.lines[0]] for commit in others]
    approved = [(e.id, e.finding.text, e.decision, e.reason, e.files, e.group) for e in entries]
    scripts = toolchain.scripts_behind(repo.root, rules.commands)
    here = "" if session.head.get("branch") else repo.branch() or "HEAD"
    id = "p" + digest.of(session.source[:3], sorted(approved), rules, scripts, carried, by_hand, here)[:9]
    if earlier and earlier.id == id and not changes:
        changes = earlier.changes  # the same plan has the same pages
    return Plan(id, rules, approval.basis(repo.root), detected, scripts, verify, by_hand, here, carried, changes)
