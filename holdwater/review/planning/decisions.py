"""Reads the decisions that `assess` is given."""

from pathlib import Path
from typing import Any

from holdwater.core import cli, digest, files, strict_yaml
from holdwater.core.errors import BadInput
from holdwater.core.strict_yaml import Node
from holdwater.core.values import Limits
from holdwater.review.checkout import paths
from holdwater.review.model.records import LONGEST_REASON, Entry, Finding
from holdwater.review.state.fetched import Fetched
from holdwater.review.state.session import Session

DECISIONS = ("address", "defer", "disagree", "answer", "skip")
NEED_A_REASON = ("defer", "disagree", "answer")
_KEYS = ("id", "ids", "decision", "reason", "files", "group", "cause", "prevent")


def read(name: str, session: Session, limits: Limits) -> list[Entry]:
    text, name = files.read_argument(name, limits.yaml_bytes), "the standard input" if name == "-" else name
    document = strict_yaml.parse(text, name, limits)
    if isinstance(document.content, dict) and [key.lower() for key in document.content] == ["decisions"]:
        (document,) = document.content.values()
    fetched = Fetched(session)
    entries: dict[str, Entry] = {}
    for node in document.each():
        for entry in _entries(node, fetched, session.repo.root):
            if entry.id in entries:
                node.fail(f"{entry.id} is decided twice", "Keep one decision for it.")
            entries[entry.id] = entry
    if not entries:
        raise BadInput(f"There is no decision in {name}.", f"Give an item a `decision`: {', '.join(DECISIONS)}.")
    if Path(name).resolve() == session.decisions_file.resolve():
        session.worksheet = digest.of(text)
    return list(entries.values())


def _entries(node: Node, fetched: Fetched, root: Path) -> list[Entry]:
    fields = node.fields(_KEYS)
    words: dict[str, Any] = {key: fields[key].prose() for key in ("reason", "cause", "prevent") if key in fields}
    if "decision" not in fields or not fields["decision"].text().strip():
        if words.get("reason"):
            node.fail("`decision` is missing", f"Add one of: {', '.join(DECISIONS)}.")
        return []  # a blank that was left: the item stays open
    decision = fields["decision"].choice(DECISIONS)
    if decision in NEED_A_REASON and not words.get("reason"):
        node.fail(f"`{decision}` needs a `reason`", "Add it: the reason becomes the reply.")
    if len(words.get("reason", "")) > LONGEST_REASON:
        node.fail(f"the reason is over {LONGEST_REASON:,} characters", "Shorten it: GitHub takes no longer reply.")
    ids = [id for key in ("id", "ids") if key in fields for id in fields[key].each()]
    if not ids:
        node.fail("`id` is missing", "Add the item's id, as `fetch` lists it.")
    plain = (Entry(_finding(id, fetched), decision)._replace(**words) for id in ids)
    return [_with_files(entry, fields, node, root) if decision == "address" else entry for entry in plain]


def _finding(id: Node, fetched: Fetched) -> Finding:
    return fetched.get(id.text().strip().lower()) or id.fail(
        f"the last fetch has no item {id.text()}", f"See the ids with: {cli.command('status')}"
    )


def _with_files(entry: Entry, fields: dict[str, Node], node: Node, root: Path) -> Entry:
    named = [_file(root, name.text(), name) for name in fields["files"].each()] if "files" in fields else []
    if not named and entry.finding.path:
        named = [_file(root, entry.finding.path, node)]
    return entry._replace(files=tuple(named), group=fields["group"].text().strip() if "group" in fields else "")


def _file(root: Path, name: str, node: Node) -> str:
    return paths.inside(root, name) or node.fail(
        f"{name} is not a path inside the repository", "Give `files` as paths from the repository's root."
    )
