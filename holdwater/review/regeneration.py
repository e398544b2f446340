"""Rebuilds generated files from their source, and tells a generator's work from an edit by hand."""

from __future__ import annotations

import os

from holdwater.core.settings import Command
from holdwater.review import checks, confirm, generated, paths, worktree
from holdwater.review.draft import Draft

_LONG_AGO = 10**9


def run(draft: Draft) -> None:
    for rule in draft.plan.settings.regenerate:
        _apply(draft, rule)
    made = draft.baseline.regenerated.items()
    draft.wanted |= {path for path, mark in made if draft.tree.fingerprints.get(path) == mark}


def _apply(draft: Draft, rule: Command) -> None:
    repo, baseline, guard, before = draft.repo, draft.baseline, draft.space.guard, draft.tree
    marks = before.fingerprints
    outputs = [p for p in marks if paths.matches(p, rule.outputs) and not baseline.is_users(p)]
    suspects = [p for p in outputs if baseline.regenerated.get(p) != marks[p] and not worktree.is_litter(p)]
    sources = [*draft.files, *(path for path in marks if path in baseline.regenerated)]
    line = checks.line_for(rule._replace(paths=()) if suspects else rule, sources, repo.root)
    if not line:
        return
    runner = checks.Checks(draft.space, draft.plan, baseline, before)
    free = [*(path for path in draft.files if path not in outputs), *runner.by_products()]
    with guard.watching(before, free):
        for path in suspects:  # old and as committed, so that even `make` builds it anew
            if worktree.write_committed(repo, path, before.changes[path], repo.root):
                os.utime(repo.root / path, (_LONG_AGO, _LONG_AGO))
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
