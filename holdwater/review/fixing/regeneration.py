"""Rebuilds generated files from their source, and tells a generator's work from an edit by hand."""

from __future__ import annotations

import os

from holdwater.core import waiting
from holdwater.core.errors import Gate
from holdwater.core.settings import Command
from holdwater.review.checkout import generated, paths, worktree
from holdwater.review.fixing import checks, trial
from holdwater.review.fixing.draft import Draft
from holdwater.review.planning import confirm


def run(draft: Draft) -> None:
    named = set(draft.wanted)
    lines = [line for rule in draft.plan.settings.regenerate if (line := _apply(draft, rule))]
    if (unnamed := [path for path in draft.files if not paths.under(path, named)]) and draft.left_out:
        _keep_other_work_out(draft, " && ".join(line if os.name == "nt" else f"({line}\n)" for line in lines), unnamed)


def _keep_other_work_out(draft: Draft, line: str, made: list[str]) -> None:
    """A generator also reads the changes that stay out of the commit, and would carry them in through its output."""
    others, marks = draft.left_out, draft.tree.fingerprints
    with waiting.on("Regenerating in a copy without the other uncommitted changes"):
        alone = trial.without(draft.space, draft.tree, [*others, *made], lambda _: line, made)
        differing = [path for path in made if alone.written.get(path) != marks[path] and not alone.code]
        # Output that differs in any copy, by a date or a path, shows nothing.
        control = trial.without(draft.space, draft.tree, made, lambda _: line, made).written if differing else {}
    leaks = [path for path in differing if control.get(path) == marks[path]]
    if mixed := [path for path in leaks if path in alone.written]:
        raise Gate(
            f"The regenerated {worktree.some(mixed)} would also hold other uncommitted work: {worktree.some(others)}.",
            "Have that work committed or set aside first. If the user wants it in, add --also for the generated file.",
        )
    for path in leaks:  # nothing of this fix is in it
        worktree.write_committed(draft.repo, path, draft.tree.changes[path], draft.repo.root)
    draft.tree = worktree.read(draft.repo) if leaks else draft.tree


def _apply(draft: Draft, rule: Command) -> str | None:
    """Returns the line that ran, if the rule applies."""
    repo, baseline, guard, before = draft.repo, draft.baseline, draft.space.guard, draft.tree
    marks = before.fingerprints
    outputs = [p for p in marks if paths.matches(p, rule.outputs) and not baseline.is_users(p)]
    suspects = [p for p in outputs if baseline.regenerated.get(p) != marks[p] and not worktree.is_litter(p)]
    line = checks.line_for(rule._replace(paths=()) if suspects else rule, draft.files, repo.root)
    if not line:
        return None
    runner = checks.Checks(draft.space, draft.plan, baseline, before)
    fix, ours = [path for path in draft.files if path not in outputs], runner.by_products()
    with guard.watching(before, fix, ours):
        for path in suspects:
            worktree.write_committed(repo, path, before.changes[path], repo.root)
        guard.trace.touch()
        ran = runner.run(line)
    edited: dict[str, str] = {}
    fresh: list[str] = []

    def adopt(changed: list[str]) -> list[str]:
        for path, how in generated.explain(repo, changed if ran.ok else (), [rule]).items():
            if path in marks and baseline.regenerated.get(path) != marks[path] and path not in (*fix, *ours):
                edited[path] = how
            elif not worktree.is_litter(path):
                fresh.append(path)
        return [] if edited else fresh

    draft.tree = guard.finish(ran, adopt)
    if ran.ok and not edited:
        now = draft.tree.fingerprints
        made = {path: now[path] for path in (*fresh, *outputs) if path in now and not worktree.is_litter(path)}
        baseline.regenerated.update(made)
        draft.wanted |= made.keys()
    runner.note(draft.tree, ours)
    if not ran.ok:
        raise runner.failure(line, ran, "Mend the source, then run the same command again. Nothing was committed.")
    if users := [path for path in edited if path in baseline.dirty]:
        raise confirm.in_the_way(users, draft.plan.id)
    if edited:
        raise generated.refusal(edited, "was edited by hand", "That edit was kept. Move it to the source and undo it.")
    return line
