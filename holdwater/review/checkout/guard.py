"""Keeps the user's work safe while a formatter, a generator or a hook runs, and when we are killed meanwhile.

Before each command, everything uncommitted is copied aside and a journal is written. Afterwards, or at the next start,
whatever the command changed without leave is put back. The version that this displaces is kept too, since it may be an
edit that the user made in those same minutes.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from holdwater.core import process, state
from holdwater.core.errors import Gate
from holdwater.core.git import Repo
from holdwater.review.checkout import worktree
from holdwater.review.checkout.worktree import FOLDER, MISSING, Change, Tree

VERSION = 1
Adopt = Callable[[list[str]], Collection[str]]


class Guard:
    def __init__(self, repo: Repo, warn: Callable[[str], None]) -> None:
        self._repo, self._warn = repo, warn
        self.folder = worktree.state_folder(repo)
        self.trace = self.folder / "trace"
        self._journal, self._copies = self.folder / "journal.json", self.folder / "copies"
        self._kept = repo.state_dir / "kept" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
        self._copied: dict[str, str] = {}
        self.made: list[str] = []  # new files, which are never deleted

    @contextlib.contextmanager
    def watching(
        self, before: Tree, fix: Collection[str] = (), ours: Collection[str] = (), commits: bool = False
    ) -> Iterator[None]:
        """The `fix` may be reformatted but not wiped. `ours` may change at will, and with `commits`, so may HEAD."""
        for name, mark in before.fingerprints.items():
            if mark not in (MISSING, FOLDER, self._copied.get(name)) and not worktree.is_litter(name):
                _copy(self._repo.root / name, self._copies / name, mark.startswith("large"))
                self._copied[name] = mark
        self.trace.unlink(missing_ok=True)
        state.save(
            self._journal,
            VERSION,
            {"before": before, "fix": list(fix), "ours": list(ours), "commits": commits},
            exact=("before", "fix", "ours"),
        )
        try:
            yield
        except BaseException:
            self.finish(None)
            raise

    def finish(self, ran: process.Ran | None, adopt: Adopt | None = None) -> Tree:
        """Put things back, except the changed paths that `adopt` picks. Returns the tree as it then is."""
        journal = state.load(self._journal, VERSION)
        assert journal
        return self._put_back(journal, ran, adopt, until=None)

    def recover(self) -> None:
        """After a kill. What changed later than the command's last moment is the user's doing, and stays."""
        if journal := state.load(self._journal, VERSION):
            self._put_back(journal, None, None, until=process.wait_for_orphan(self.trace))
        self.close()

    def close(self) -> None:
        """The copies serve one command after another, and go once no journal needs them."""
        if not self._journal.exists():
            shutil.rmtree(self._copies, ignore_errors=True)
            self._copied.clear()

    def _put_back(
        self, journal: dict[str, Any], ran: process.Ran | None, adopt: Adopt | None, until: int | None
    ) -> Tree:
        head, branch, stored = journal["before"]
        before = {name: Change(*change) for name, change in stored.items()}
        now = worktree.read(self._repo)
        moved = now.head != head and not (journal["commits"] and self._is_child(now.head, head))
        if moved or now.branch != branch:
            return self._give_up(before, now, quietly=not ran)
        changed = [n for n in {**before, **now.changes} if self._differs(n, before, now) and not worktree.is_litter(n)]
        # A formatter that is cut short may leave half a file, so then even the fix goes back to how it was.
        free: set[str] = set()
        if now.head != head:
            free = {*journal["fix"]}
        elif ran and not ran.timed_out:
            reworded = [name for name in changed if name in journal["fix"] and not self._is_wiped(name, now, ran)]
            free = {*reworded, *journal["ours"], *(adopt(changed) if adopt else ())}
        for name in {*changed} & {*journal["fix"]} & free:
            self._keep(self._copies / name, f"before/{name}")
        restored, left = [], []
        for name in (name for name in changed if name not in free):
            if until is not None and self._is_later_edit(name, until):
                left += [name] if name in before else []
            elif name in before or not now.changes[name].is_new:
                restored.append(name)
            else:
                self.made.append(name)
        index = self._repo.git_dir / "index"
        restaged = now.head == head and (until is None or (index.exists() and index.stat().st_mtime_ns <= until))
        restaged = restaged and self._restage(before, now)
        self._restore(restored, before)
        if kept := [name for name in left if self._keep(self._copies / name, f"before/{name}")]:
            self._warn(f"Left as they are now: {worktree.some(kept)}. Earlier versions are in {self._kept}.")
        self._journal.unlink()
        return worktree.read(self._repo) if restored or restaged else now

    def _is_wiped(self, name: str, now: Tree, ran: process.Ran) -> bool:
        """Deleted or emptied, or undone by a command that failed. A passing formatter may undo a change of layout."""
        path = self._repo.root / name
        if not os.path.lexists(path) or not path.lstat().st_size:
            return True
        if name not in now.changes and ran.ok:
            self._warn(f"A command undid the edit to {name}. The edited version is in {self._kept}.")
        return name not in now.changes and not ran.ok

    def _differs(self, name: str, before: dict[str, Change], now: Tree) -> bool:
        present = now.changes[name].fingerprint if name in now.changes else worktree.fingerprint(self._repo.root / name)
        earlier = before[name].fingerprint if name in before else None
        return present != earlier and FOLDER not in (present, earlier)

    def _is_child(self, commit: str, parent: str) -> bool:
        return self._repo.commit_of(f"{commit}^") == parent

    def _is_later_edit(self, name: str, until: int) -> bool:
        path = self._repo.root / name
        if os.path.lexists(path):
            return path.lstat().st_mtime_ns > until
        folder = next(parent for parent in path.parents if parent.exists())
        return not os.path.lexists(self._copies / name) and folder.stat().st_mtime_ns > until

    def _restore(self, names: list[str], before: dict[str, Change]) -> None:
        displaced = [self._keep(self._repo.root / name, name) for name in names]
        for name in names:
            if name in before and before[name].fingerprint == MISSING:
                (self._repo.root / name).unlink(missing_ok=True)
            elif name in before:
                _copy(self._copies / name, self._repo.root / name)
        if clean := "".join(f"{name}\0" for name in names if name not in before):
            self._repo.git("checkout-index", "--force", "-z", "--stdin", stdin=clean)
        if names:
            where = f" The changed versions are in {self._kept}, in case they are your own edits." * any(displaced)
            self._warn(f"Put back what changed while a command ran: {worktree.some(names)}.{where}")

    def _restage(self, before: dict[str, Change], now: Tree) -> bool:
        """Undo what a command staged or unstaged."""
        lines, intended = [], []
        for name in {**before, **now.changes}:
            was, present = before.get(name), now.changes.get(name)
            if was and was.tracked:
                wanted = was.staged
            elif present and present.tracked:
                wanted = present.committed
            else:
                continue
            if wanted == "intended":
                intended += [] if present and present.staged == wanted else [f":(literal){name}"]
            elif wanted != (present.staged if present else was and was.committed):
                lines.append(f"{wanted}\t{name}\0")
        if lines:
            self._repo.git("update-index", "-z", "--index-info", stdin="".join(lines))
        if intended:
            self._repo.attempt("rm", "-q", "--cached", "--force", "--ignore-unmatch", "--", *intended)
            self._repo.attempt("add", "--intent-to-add", "--", *intended)
        return bool(lines or intended)

    def _give_up(self, before: dict[str, Change], now: Tree, quietly: bool) -> Tree:
        """Someone committed or switched branches, so a difference is no longer the command's doing."""
        changed = [name for name in before if self._differs(name, before, now)]
        if kept := [name for name in changed if self._keep(self._copies / name, f"before/{name}")]:
            self._warn(f"HEAD moved, so nothing was put back. {self._kept} has the earlier {worktree.some(kept)}.")
        self._journal.unlink()
        if not quietly:
            raise Gate("HEAD moved while a command ran.", "See that the branch is as you want it, then retry.")
        return now

    def _keep(self, path: Path, name: str) -> bool:
        if not os.path.lexists(path):
            return False
        target = self._kept / name
        while os.path.lexists(target):  # displaced again, by a later command
            target = target.with_name(target.name + "~")
        _copy(path, target)
        return True


def _copy(source: Path, target: Path, link: bool = False) -> None:
    """Byte for byte. A very large file is linked instead, which guards it against all but a write in place."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        if link:
            os.link(source, target)
            return
    shutil.copy(source, target, follow_symlinks=False)
