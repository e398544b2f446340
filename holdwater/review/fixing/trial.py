"""Runs a project command in a scratch copy with some uncommitted changes undone, to see what they cause."""

import os
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from holdwater.core import process
from holdwater.review.checkout import worktree
from holdwater.review.checkout.worktree import Tree
from holdwater.review.fixing.workspace import Workspace
from holdwater.scratch.mirror import Mirror

NOT_RUN = -1


class Outcome(NamedTuple):
    code: int
    written: dict[str, str]  # those of `look_at` that the command changed, by fingerprint


def without(
    space: Workspace,
    tree: Tree,
    undone: Collection[str],
    line: Callable[[Path], str | None],
    look_at: Collection[str] = (),
) -> Outcome:
    """`line` gives the command for the copy. It may name the real folder too, so the guard still watches that."""
    repo, plan = space.repo, space.session.plan
    assert plan
    with tempfile.TemporaryDirectory(prefix="holdwater-", ignore_cleanup_errors=True) as folder:
        copy = Path(folder, "copy", repo.root.name).resolve()
        Mirror(repo.root, repo).make(copy)
        # A large untracked folder is only linked, so a write there would reach the original.
        if not all((copy / path).parent.resolve().is_relative_to(copy) for path in undone):
            return Outcome(NOT_RUN, {})
        for path in undone:
            worktree.write_committed(repo, path, tree.changes.get(path), copy)
        if not (command := line(copy)):
            return Outcome(NOT_RUN, {})
        # An editable install would import the original.
        roots = [str(copy / "src"), str(copy), *filter(None, [os.environ.get("PYTHONPATH")])]
        env = {"PYTHONPATH": os.pathsep.join(roots), "UV_NO_SYNC": "1"}
        before = {path: worktree.fingerprint(copy / path) for path in look_at}
        with space.guard.watching(tree):
            ran = process.run(command, copy, timeout=plan.settings.timeout, keep=1024, env=env, trace=space.guard.trace)
        space.guard.finish(ran)
        return Outcome(ran.code, {p: mark for p in look_at if (mark := worktree.fingerprint(copy / p)) != before[p]})
