"""Where things stand, and the one thing to do next. It must start fast, so it uses no template and takes no lock."""

from typing import Any

from holdwater.core import cli
from holdwater.core.settings import Load
from holdwater.review.checkout import worktree
from holdwater.review.model.records import Entry
from holdwater.review.planning import approval, progress
from holdwater.review.state.session import Session


def report(session: Session | None, load: Load) -> cli.Result:
    if not session:
        return cli.Result({"pr": None, "items": [], "next": cli.command("fetch")}, "No review has been fetched here.")
    items: list[dict[str, Any]] = []
    items += [{"id": id, "decision": None, "state": "to decide", "commits": []} for id in session.undecided]
    items += [
        {"id": e.id, "decision": e.decision, "state": _state(session, e), "commits": [fix.sha for fix in e.fixes]}
        for e in session.entries.values()
    ]
    plan = session.plan
    data: dict[str, Any] = {
        "pr": {"repo": session.source.repo, "number": session.source.number},
        "plan_id": plan and plan.id,
        "confirmed": bool(plan and plan.id == session.confirmed),
        "items": items,
        "next": progress.next_step(session),
    }
    lines = [f"Review of {session.source.name}"]
    if plan and session.open_entries:
        if approval.is_stale(session, plan, load):
            data |= {"confirmed": False, "next": approval.show_again()}
        lines.append(f"Plan {plan.id}: {'confirmed' if data['confirmed'] else 'not confirmed'}. `assess` shows it.")
        data["next"] = _unfinished(session, data["next"])
    lines += [f"  {item['id']}  {item['decision'] or '':<8}  {item['state']}" for item in items]
    return cli.Result(data, "\n".join(lines))


def _state(session: Session, entry: Entry) -> str:
    if entry.id in session.held:
        return f"held: {session.held[entry.id].why}"
    if entry.done:
        return "replied" if entry.reply else "no reply due"
    if entry.unpushed:
        return f"committed as {entry.fixes[-1].sha[:7]}, to push"
    return "to fix" if entry.waiting else "to skip" if entry.decision == "skip" else "to reply"


def _unfinished(session: Session, step: str) -> str:
    folder = worktree.state_folder(session.repo)
    if not (session.committing or (folder / "journal.json").exists()):
        return step
    from holdwater.core import process

    if process.is_running(folder / "trace"):
        return f"A command is still running. Wait for it to end, then: {cli.command('status')}"
    return f"The last command was cut short; the next one puts the work tree right first. {step}"
