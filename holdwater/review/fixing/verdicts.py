"""Lets a reply cite a verdict of verify_report.py, but only one that was reached on the code as it is."""

from __future__ import annotations

import os

from holdwater.core import state, text
from holdwater.core.errors import BadInput, Gate
from holdwater.core.git import Repo
from holdwater.review.checkout import worktree

VERSION = 1


def citation(repo: Repo, id: str) -> str:
    stored = state.load(repo.state_dir / "verdicts" / f"{id}.json", VERSION) if id.isalnum() else None
    if not stored:
        raise BadInput(f"There is no verdict {id} in this repository.", "Give the id that verify_report.py printed.")
    if stored["verdict"] == "FAIL":
        raise Gate(f"The verdict {id} is FAIL.", "Mend the fix, and verify it again.")
    present = [path for path in stored["files"] if os.path.isfile(repo.root / path)]
    now = dict(zip(present, repo.git("hash-object", "--", *present).split() if present else (), strict=True))
    if changed := [path for path, then in stored["files"].items() if now.get(path) != then]:
        raise Gate(f"{worktree.some(changed)} changed after the verdict {id}.", "Verify again, and give the new id.")
    return f"**{stored['verdict']}** for the claim: {text.plain_markdown(text.one_line(stored['claim'], 1000))}"
