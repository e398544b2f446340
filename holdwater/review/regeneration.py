"""Rebuilds generated files from their source, and tells a generator's work from an edit by hand."""

from __future__ import annotations

import os

from holdwater.core import waiting
from holdwater.core.errors import Gate
from holdwater.core.settings import Command
from holdwater.review import checks, confirm, generated, paths, trial, worktree
from holdwater.review.draft import Draft


def run(draft: Draft) -> None:
    lines = [line for rule in draft.plan.settings.regenerate if (line := _apply(draft, rule))]
    marks = draft.tree.fingerprints
    made = {path: mark for path, mark in draft.baseline.regenerated.items() if marks.get(path) == mark}
    unnamed = {path: mark for path, mark in made.items() if not paths.under(path, draft.wanted)}
    draft.wanted |= made.keys()
    if lines and unnamed and draft.left_out:
        _refuse_leaks(draft, " && ".join(f"({line}\n)" if os.name != "nt" else line for line in lines), unnamed)


def _refuse_leaks(draft: Draft, line: str, made: dict[str, str]) -> None:
    """A generator also reads the changes that stay out of the commit, and would carry them in through its output."""
    others = draft.left_out
    with waiting.on("Regenerating in a copy without the other uncommitted changes"):
        alone = trial.without(draft.space, draft.tree, [*others, *made], lambda _: line, made)
        leaks = [path for path, mark in alone.files.items() if mark != made[path] and not alone.code]
        # Output that differs in any copy, by a date or a path, shows nothing.
        control = trial.without(draft.space, draft.tree, made, lambda _: line, made).files if leaks else {}
    if leaks := [path for path in leaks if control.get(path) == made[path]]:
        raise Gate(
            f"The regenerated {worktree.some(leaks)} would also hold other uncommitted work: {worktree.some(others)}.",
            "Have that work committed or set aside first. If the user wants it in, add --also for the generated file.",
        )


def _apply(draft: Draft, rule: Command) -> str | None:
    """Returns the line that ran, if the rule applies."""
    repo, baseline, guard, before = draft.repo, draft.baseline, draft.space.guard, draft.tree
    marks = before.fingerprints
    outputs = [p for p in marks if paths.matches(p, rule.outputs) and not baseline.is_users(p)]
    suspects = [p for p in outputs if baseline.regenerated.get(p) != marks[p] and not worktree.is_litter(p)]
    sources = [*draft.files, *(path for path in marks if path in baseline.regenerated)]
    line = checks.line_for(rule._replace(paths=()) if suspects else rule, sources, repo.root)
    if not line:
        return None
    runner = checks.Checks(draft.space, draft.plan, baseline, before)
    free = [*(path for path in draft.files if path not in outputs), *runner.by_products()]
    with guard.watching(before, free):
        for path in suspects:
            worktree.write_committed(repo, path, before.changes[path], repo.root)
        guard.trace.touch()
        ran = runner.run(line)
    edited: dict[str, str] = {}
    fresh: list[str] = []

    def adopt(changed: list[str]) -> list[str]:
        for path, how in generated.explain(repo, changed if ran.ok else (), [rule]).items():
            if path in marks and baseline.regenerated.get(path) != marks[path] and path not in free:
                edited[path] = how
            elif not worktree.is_litter(path):
                fresh.append(path)
        return [] if edited else fresh

    draft.tree = guard.finish(adopt)
    if ran.ok and not edited:
        now = draft.tree.fingerprints
        baseline.regenerated.update({path: now[path] for path in (*fresh, *suspects) if path in now})
    runner.note(draft.tree, free)
    if not ran.ok:
        raise runner.failure(line, ran, "Mend the source, then run the same command again. Nothing was committed.")
    if users := [path for path in edited if path in baseline.dirty]:
        raise confirm.in_the_way(users, draft.plan.id)
    if edited:
        raise generated.refusal(edited, "was edited by hand", "That edit was kept. Move it to the source and undo it.")
    return line
