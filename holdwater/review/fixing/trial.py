"""Runs a project command in a scratch copy with some uncommitted changes undone, to see what they cause."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from holdwater.core.errors import BadInput
from holdwater.review.checkout import worktree
from holdwater.review.checkout.worktree import Tree
from holdwater.review.fixing.workspace import Workspace
from holdwater.scratch import copies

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
    """`line` gives the command for the copy. With no wall it can reach the real folder, so the guard watches that."""
    repo = space.repo
    with copies.of(copies.Project(repo.root, repo, import_roots=(Path("src"), Path()), keep=1024)) as scratch:
        try:
            copy = scratch.copy()
        except BadInput:  # there is no wall, and too much to copy
            return Outcome(NOT_RUN, {})
        for path in undone:
            copy.own(path)
            worktree.write_committed(repo, path, tree.changes.get(path), copy.root)
        if not (command := line(copy.root)):
            return Outcome(NOT_RUN, {})
        before = {path: worktree.fingerprint(copy.root / path) for path in look_at}
        with space.guard.watching(tree):
            ran = copy.run(command, space.plan.settings.timeout, trace=space.guard.trace)
        space.guard.finish(ran)
        after = {path: worktree.fingerprint(copy.root / path) for path in look_at}
        return Outcome(ran.code, {path: mark for path, mark in after.items() if mark != before[path]})
