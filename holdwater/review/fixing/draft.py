"""One commit in the making: whose fix it is, and which of the changed files belong to it."""

from __future__ import annotations

from collections.abc import Sequence

from holdwater.core import cli, settings
from holdwater.core.errors import BadInput, Gate
from holdwater.review.checkout import generated, paths, worktree
from holdwater.review.fixing.workspace import Workspace
from holdwater.review.planning import confirm, progress
from holdwater.review.state import branch


class Draft:
    def __init__(self, space: Workspace, id: str) -> None:
        self.space, self.session, self.repo, self.id = space, space.session, space.repo, id
        self.plan, self.baseline = space.approved()
        self.group = self.session.group_of(id)
        branch.require(self.session)
        if self.baseline.root != str(self.repo.root):
            raise Gate("The plan was confirmed in another work tree.", cli.command("confirm", self.plan.id))
        self.tree = worktree.read(self.repo)
        self.wanted = {path for entry in self.group for path in entry.files}
        self._for_later: set[str] = set()  # left out of this commit, and planned for another
        for theirs in (self.baseline.dirty, self.baseline.left_out):
            for path in theirs.keys() - self.tree.changes.keys():  # they have committed or dropped it since
                del theirs[path]

    @property
    def files(self) -> list[str]:
        stay_out = {*self._for_later, *(self.baseline.by_products.keys() - self.wanted)}
        changed = (path for path in self.tree.changes if path not in stay_out and not worktree.is_litter(path))
        return sorted(p for p in changed if paths.under(p, self.wanted) and not self.baseline.is_users(p))

    @property
    def left_out(self) -> list[str]:
        """What else is uncommitted. The checks see it, but the commit will not hold it."""
        ours = {*self.files, *self.baseline.by_products}
        return [path for path in self.tree.changes if path not in ours and not self._is_our_own(path)]

    def choose(self, also: Sequence[str], without: Sequence[str]) -> None:
        """Every file that changed since the user's yes must be in the plan, or be named."""
        changes = self.tree.fingerprints
        added, dropped = (paths.typed(self.repo.root, names, changes) for names in (also, without))
        later = {path for e in self.session.open_entries if e.waiting and e not in self.group for path in e.files}
        if idle := [name for name in added if not any(paths.under(path, [name]) for path in changes)]:
            raise BadInput(f"--also names {worktree.some(idle)}, where git sees no change.", "Check the path.")
        for path, mark in changes.items():
            if path in dropped or (paths.under(path, dropped) and path not in added):
                if paths.under(path, later):
                    self._for_later.add(path)
                else:
                    self.baseline.left_out[path] = mark
            elif paths.under(path, added):
                self.baseline.left_out.pop(path, None)
        self.session.save()
        self.wanted |= set(added)
        mixed = [path for path in self.baseline.dirty if path not in self.baseline.left_out]
        if mixed := [path for path in mixed if paths.under(path, self.wanted)]:
            raise confirm.in_the_way(mixed, self.plan.id)
        unsettled = self._unsettled(changes, later)
        self._refuse_hand_edits([*self.files, *unsettled])
        if unsettled:
            first = unsettled[0]
            raise Gate(
                f"Changed since the plan was confirmed, but not in it: {worktree.some(unsettled)}.",
                "For each, add --also PATH if it is part of this fix, or --without PATH to leave it out, as in: "
                + cli.command("commit", self.id, f"--also={first}"),
                data={"outside": unsettled},
            )

    def require_a_change(self) -> None:
        if self.files:
            return
        if not any(entry.waiting or entry.id in self.session.held for entry in self.group):
            sha = self.group[0].fixes[-1].sha[:7] if self.group[0].fixes else "it was settled"
            raise Gate(f"Nothing has changed for {self.id} since {sha}.", progress.next_step(self.session))
        raise Gate(
            f"Nothing has changed in {worktree.some(self.wanted) or 'the work tree'}.",
            "Make the edit, then retry. If a commit has already fixed it, add --same-as SHA.",
        )

    def is_output(self, path: str) -> bool:
        rules = self.plan.settings.regenerate
        return path in self.baseline.regenerated or any(paths.matches(path, rule.outputs) for rule in rules)

    def _unsettled(self, changes: dict[str, str], later: set[str]) -> list[str]:
        return [
            path
            for path in self.left_out
            if path not in self.baseline.left_out
            and self.baseline.dirty.get(path) != changes[path]
            and not (paths.under(path, later) or self.is_output(path))
        ]

    def _is_our_own(self, path: str) -> bool:
        lessons = self.plan.settings.lessons
        return path == settings.FILE or worktree.is_litter(path) or bool(lessons and paths.under(path, [lessons]))

    def _refuse_hand_edits(self, changed: list[str]) -> None:
        """Where no rule rebuilds a generated file, nothing can show that its change is a generator's."""
        files = set(self.files)
        unruled = [path for path in changed if not self.is_output(path) and generated.manifest_of(path) not in files]
        if made := generated.explain(self.repo, unruled, ()):
            raise generated.refusal(made, "was changed by hand", "Undo that, or leave it out with --without PATH.")
