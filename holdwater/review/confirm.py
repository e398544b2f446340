"""Records the user's yes, and what uncommitted work was theirs at that moment."""

from __future__ import annotations

from collections.abc import Sequence

from holdwater.core import cli, state
from holdwater.core.errors import Gate
from holdwater.core.values import Config
from holdwater.review import approval, branch, paths, worktree
from holdwater.review.records import Baseline
from holdwater.review.session import Session


def record(session: Session, plan_id: str, include: Sequence[str], config: Config) -> None:
    plan, repo = approval.fresh_plan(session, config), session.repo
    if plan_id.strip().lower() != plan.id:
        raise Gate(f"{plan_id} is not the current plan.", approval.show_again())
    checkout = branch.require(session)
    now = {path: mark for path, mark in worktree.read(repo).fingerprints.items() if not worktree.is_litter(path)}
    first = session.baseline
    if not first or first.root != str(repo.root):
        first = Baseline(str(repo.root), "", now, {}, {}, {})
    included = paths.typed(repo.root, include)

    def still_the_users(earlier: dict[str, str]) -> dict[str, str]:
        return {path: mark for path, mark in earlier.items() if path in now and not paths.under(path, included)}

    baseline = first._replace(
        branch=checkout.branch or "", dirty=still_the_users(first.dirty), left_out=still_the_users(first.left_out)
    )
    planned = {path for entry in session.open_entries if entry.waiting for path in entry.files}
    if mixed := [path for path in now if baseline.is_users(path) and paths.under(path, planned)]:
        raise in_the_way(mixed, plan.id, include)
    session.baseline, session.confirmed = baseline, plan.id
    for entry in session.open_entries:
        if entry.decision == "skip":
            session.hidden[entry.id] = state.digest(entry.finding.text)
            session.update(entry.id, reply="", closed=True)
    session.save()


def in_the_way(mixed: Sequence[str], plan_id: str, included: Sequence[str] = ()) -> Gate:
    options = [f"--include={path}" for path in (*included, *mixed[:8])]
    return Gate(
        f"The fix would take in the user's own uncommitted changes to {worktree.some(mixed)}.",
        f"Ask the user to commit them first, or, with their yes: {cli.command('confirm', plan_id, *options)}",
        data={"dirty": list(mixed)},
    )
