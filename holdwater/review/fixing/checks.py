"""Runs the project's own commands, each under the guard, and remembers which have passed on which tree."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

from holdwater.core import cli, digest, process, render, secrets, text, waiting
from holdwater.core.errors import BadInput, CheckFailed, Problem
from holdwater.core.settings import Command
from holdwater.review.checkout import commits, paths, worktree
from holdwater.review.checkout.worktree import Tree
from holdwater.review.fixing import trial
from holdwater.review.fixing.draft import Draft, require_a_change, uncommitted_work
from holdwater.review.fixing.workspace import Workspace

_REMEMBERED = 200
_WORTH_A_SECOND_RUN = 300  # seconds


class Checks:
    def __init__(self, space: Workspace, tree: Tree) -> None:
        self._space, self._timeout, self._baseline, self.tree = space, space.plan.settings.timeout, space.baseline, tree
        self._root, self._session = space.repo.root, space.session

    def all_pass(self, commands: Sequence[Command], files: Sequence[str], free: Sequence[str], step: str) -> list[str]:
        """Run those that apply to the files. Only the `free` ones may be rewritten. Returns the lines that passed."""
        passed = []
        for command in commands:
            if not (line := line_for(command, files, self._root)):
                continue
            if self.has_passed(line, self.tree):
                cli.progress(f"Passed before on this same tree: {text.one_line(line, 200)}")
            else:
                before, ran = self.tree, self._guarded(line, free)
                if not ran.ok and "pre-commit" in line and self.tree != before:  # it fails whenever it reformats
                    ran = self._guarded(line, free)
                if not ran.ok:
                    raise self.failure(line, ran, step, self._history(command, free, ran) if free else "")
                self.remember_pass(line, self.tree)
            passed.append(command.run)
        return passed

    def has_passed(self, line: str, tree: Tree) -> bool:
        return self._session.outcomes.get(self._key(line, tree)) == 0

    def remember_pass(self, line: str, tree: Tree) -> None:
        self._remember(self._key(line, tree), 0)

    def run(self, line: str) -> process.Ran:
        """To be called while the guard watches."""
        with waiting.on(f"Running {line}"):
            return self._space.run(line, env=self._space.guard.index.env)

    def by_products(self) -> list[str]:
        """Those that nobody has touched since our commands wrote them."""
        now = self.tree.fingerprints
        return [path for path, mark in self._baseline.by_products.items() if now.get(path) == mark]

    def note(self, tree: Tree, ours: Sequence[str]) -> None:
        """Take in the tree after a command, which was free to rewrite `ours`."""
        self.tree, now = tree, tree.fingerprints
        made, self._space.guard.made = self._space.guard.made, []
        if made := [path for path in made if path in now and path not in self._baseline.by_products]:
            self._space.warnings.say(render.message("by_products", made))
        self._baseline.by_products.update({path: now[path] for path in made})
        for known in (self._baseline.by_products, self._baseline.regenerated):
            known.update({path: now[path] for path in ours if path in known and path in now})
        self._session.save()

    def failure(self, line: str, ran: process.Ran, step: str, history: str = "") -> Problem:
        output = secrets.mask_output(ran.output)
        return CheckFailed.worded("command_failed", line, ran, self._timeout, history, step, output=output)

    def _guarded(self, line: str, free: Sequence[str]) -> process.Ran:
        ours = [*self.by_products(), *(path for path in free if path in self._baseline.regenerated)]
        with self._space.guard.watching(self.tree, [path for path in free if path not in ours], ours):
            ran = self.run(line)
        self.note(self._space.guard.finish(ran), ours)
        return ran

    def _key(self, line: str, tree: Tree) -> str:
        """By content, so that a pass outlives a reworded commit, and never a rebase onto other code."""
        marks = {path: tree.changes[path].fingerprint for path in uncommitted_work(self._space, tree)}
        return digest.of(line, commits.tree_of(self._space.repo, tree.head), marks)

    def _remember(self, key: str, code: int) -> None:
        self._session.outcomes = dict([*self._session.outcomes.items(), (key, code)][-_REMEMBERED:])
        self._session.save()

    def _history(self, command: Command, files: Sequence[str], failed: process.Ran) -> str:
        """Whether the failure is the fix's doing, by the same command in a copy without the fix."""
        if failed.timed_out or failed.code == 127:
            return ""
        if failed.seconds > _WORTH_A_SECOND_RUN:
            return "It is too slow to run again without the fix, so it may have been red before."
        others = {p: m for p, m in self.tree.fingerprints.items() if self._baseline.is_users(p)}
        key = digest.of("without the fix", command.run, files, self.tree.head, others)
        if key not in self._session.outcomes:
            with waiting.on("It failed. Running it in a copy without the fix, to see whether it failed before"):
                line = functools.partial(line_for, command, files)
                self._remember(key, trial.without(self._space, self.tree, files, line).code)
        before = self._session.outcomes[key]
        if before == failed.code:
            return "It was already failing before this fix: it fails too in a copy without it."
        return "It passes without this fix." if before == 0 else ""


def before_commit(draft: Draft) -> tuple[Draft, list[str]]:
    require_a_change(draft)
    checks, files = Checks(draft.space, draft.tree), draft.files
    step = "Mend the fix, then run the same command again. Nothing was committed, and the edits are kept."
    passed = checks.all_pass(draft.space.plan.settings.verify or (), files, files, step)
    if passed and draft.left_out:
        draft.space.warnings.say(render.message("checks_saw_more", draft.left_out))
    return draft._replace(tree=checks.tree), passed


def pass_on(draft: Draft, tree_id: str) -> None:
    """What passed on the edited files has passed on the tree that is made of them, beside the same other work."""
    space, files = draft.space, draft.files
    checks = Checks(space, draft.tree)
    after = Tree(tree_id, "", {path: change for path, change in draft.tree.changes.items() if path not in files})
    for command in space.plan.settings.verify or ():
        if (line := line_for(command, files, space.repo.root)) and checks.has_passed(line, draft.tree):
            checks.remember_pass(line, after)


def on_head(space: Workspace, commands: Sequence[Command], files: Sequence[str]) -> bool:
    """They must pass on what is committed, and on nothing else. False if they all had already."""
    checks = Checks(space, worktree.read(space.repo))
    committed, others = checks.tree._replace(changes={}), uncommitted_work(space, checks.tree)
    lines = {command: line for command in commands if (line := line_for(command, files, space.repo.root))}
    due = {command: line for command, line in lines.items() if not checks.has_passed(line, committed)}
    step = "Mend it with a follow-up `commit ID`, then publish again. Nothing was pushed or posted."
    for command, line in due.items():
        in_copy = functools.partial(line_for, command, files)
        if others:
            with waiting.on(f"Running {line} in a copy without the uncommitted changes"):
                if trial.without(space, checks.tree, others, in_copy).code == 0:
                    checks.remember_pass(line, committed)
                    continue
        checks.all_pass([command], files, (), step)
        if others and trial.without(space, checks.tree, (), in_copy).code == 0:
            raise CheckFailed.worded("needs_uncommitted_work", line, others)
        if others:
            space.warnings.say(render.message("cannot_pass_in_a_copy", line, others))
    return bool(due)


def line_for(command: Command, files: Sequence[str], root: Path) -> str | None:
    """The command for these files, or None if it does not apply to them."""
    matching = [path for path in files if not command.paths or paths.matches(path, command.paths)]
    if command.paths and not matching:
        return None
    if "{files}" not in command.run:
        return command.run
    names = [f"./{path}" if path[0] in "-@+" else path for path in matching if (root / path).is_file()]
    quoted = text.shell_words(*names)
    if quoted != " ".join(names) and _is_quoted(command.run):
        raise BadInput.worded("files_in_quotes", command.run)
    return command.run.replace("{files}", quoted) if names else None


def _is_quoted(line: str) -> bool:
    strings = re.findall(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`|<<.*""", line, re.DOTALL)
    return any("{files}" in string for string in strings)
