"""The one thing to do next."""

from holdwater.core import cli, text
from holdwater.review.planning import approval
from holdwater.review.state.session import Session


def next_step(session: Session) -> str:
    held = {hold.step: id for id, hold in session.held.items()}
    if session.plan and session.confirmed != session.plan.id:
        return approval.ask(session.plan)
    for group in session.groups():
        if waiting := [entry for entry in group if entry.waiting]:
            files = text.some({path for entry in group for path in entry.files}) or "the source"
            lesson = ["--prevent", "TEXT"] if any(entry.teaches and not entry.prevent for entry in group) else []
            command = cli.command("commit", waiting[0].id, "-m", "SUBJECT", *lesson)
            return f"Edit {files}. If behaviour changes, verify that and add --verdict ID. Then: {command}"
    if any(entry.id not in session.held for entry in session.open_entries):
        return cli.command("publish")
    if "commit" in held:
        return f"Make the fix again, or name it with --same-as SHA: {cli.command('commit', held['commit'])}"
    if "fetch" in held:
        return f"Read what is new, then assess {text.some(session.held)} again: {cli.command('fetch')}"
    if held or session.undecided:
        return _decide(session)
    return f"Nothing is left to do. When a new round comes: {cli.command('fetch')}"


def _decide(session: Session) -> str:
    if again := [id for id, hold in session.held.items() if hold.step == "assess"]:
        return f"Decide on {text.some(again)} again, and pipe the decisions to: {cli.command('assess', '-')}"
    command = cli.command("assess", str(session.decisions_file))
    return f"Read the code, then pipe your decisions to `assess -`, or fill in the file and run: {command}"
