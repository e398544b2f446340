"""One scratch copy of the project: run a command in it, edit it, and put it back as it was."""

from __future__ import annotations

import os
import re
import shutil
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from holdwater.core import git, process, state
from holdwater.scratch import mirror
from holdwater.verify.claim.change import Change

Edits = Mapping[str, bytes | None]  # None deletes the file


def bytecode_folder() -> Path:
    """Where Python keeps what it compiles, so that nothing is written into the user's virtual environment."""
    return state.cache_folder() / "bytecode"


def quiet_environment() -> dict[str, str]:
    return {
        "PYTHONPYCACHEPREFIX": str(bytecode_folder()),
        "PYTHONDONTWRITEBYTECODE": "",
        "UV_NO_SYNC": "1",  # through a linked .venv, `uv run` would point the user's install at the copy
        "npm_config_verify_deps_before_run": "false",  # and pnpm would reinstall
    }


class Copy:
    def __init__(self, change: Change, source: mirror.Mirror, parent: Path, keep: int) -> None:
        self._change, self._source, self._keep = change, source, keep
        self.root = parent / (change.root.name or "project")
        self.folder = self.root / change.folder.relative_to(change.root)
        source.make(self.root)
        self._clean = self._survey()
        self._clock = int(time.time())
        self.import_roots = [self.root / path for path in _import_roots(change)]

    def run(self, command: str, timeout: float, env: Mapping[str, str] | None = None) -> process.Ran:
        """The project's own path, in the command and in what it prints, is swapped for the copy's and back."""
        paths = [*map(str, self.import_roots), self._moved(os.environ.get("PYTHONPATH", ""))]
        env = {**quiet_environment(), "PYTHONPATH": os.pathsep.join(filter(None, paths)), **(env or {})}
        ran = process.run(self._moved(command), self.folder, timeout=timeout, keep=self._keep, env=env, grace=0.2)
        return ran._replace(stdout=self.as_original(ran.stdout), stderr=self.as_original(ran.stderr))

    def _moved(self, words: str) -> str:
        own = rf"(?<![\w./-]){re.escape(str(self._change.root))}(?=[/\\\s\"':;&|)]|$)"
        return re.sub(own, lambda _: str(self.root), words) if self._change.root.name else words

    def as_original(self, words: str) -> str:
        return words.replace(str(self.root), str(self._change.root))

    def apply(self, edits: Edits) -> None:
        for name, content in edits.items():
            path = self._own(name)
            mode = path.stat().st_mode if path.is_file() else 0o755
            _remove(path)
            if content is not None:
                path.write_bytes(content)
                path.chmod(mode)
                self._stamp(path)

    def touched(self) -> list[str]:
        """What was made, changed or removed since the copy was clean, parents first."""
        now = self._survey()
        return sorted(name for name in now.keys() | self._clean.keys() if now.get(name) != self._clean.get(name))

    def history(self) -> list[str]:
        """The branch, the refs and what is staged, in the copy's own repository."""
        repo = git.find(self.root) if self._change.repo else None
        questions = (["symbolic-ref", "HEAD"], ["show-ref", "--head"], ["ls-files", "--stage"])
        return [repo.attempt(*question).stdout for question in questions] if repo else []

    def reset(self) -> None:
        """Build caches stay, or a compiled project would be built from nothing for every mutant."""
        touched = self.touched()
        for name in touched:
            path, original = self.root / name, self._change.root / name
            if not path.parent.is_dir() or path.parent.resolve() != path.parent or mirror.is_cache(path):
                continue
            _remove(path)
            if name not in self._clean:
                continue
            if self._clean[name] == "folder":
                path.mkdir()
            elif self._clean[name] == "link" and not original.is_symlink():
                mirror.link(path, original)
            else:
                self._source.copy_file(original, self.root)
                self._stamp(path)
        if touched:
            self._clean = self._survey()

    def _own(self, name: str) -> Path:
        """The file's place, with no link on the way to it: a write must never reach the user's tree."""
        for parent in reversed(Path(name).parents[:-1]):
            folder = self.root / parent
            if (target := folder.resolve()) != folder or folder.is_file():
                _remove(folder)
                folder.mkdir()
                for entry in target.iterdir() if target != folder and target.is_dir() else ():
                    mirror.link(folder / entry.name, entry)
            folder.mkdir(exist_ok=True)
        return self.root / name

    def _stamp(self, path: Path) -> None:
        """Compilers' caches go by size and whole seconds, so each version of a file gets a later second."""
        if path.is_file() and not path.is_symlink():
            self._clock = max(self._clock, int(time.time())) + 1
            os.utime(path, (self._clock, self._clock))

    def _survey(self) -> dict[str, object]:
        found: dict[str, object] = {}
        waiting = [""]
        while waiting:
            parent = waiting.pop()
            with os.scandir(self.root / parent) as entries:
                for entry in entries:
                    name = parent + entry.name
                    status = entry.stat(follow_symlinks=False)
                    if entry.is_symlink() or getattr(status, "st_reparse_tag", False):
                        found[name] = "link"
                    elif not entry.is_dir():
                        found[name] = (status.st_size, status.st_mtime_ns, status.st_mode)
                    elif name != ".git":
                        found[name] = "folder"
                        if not mirror.is_cache(Path(entry.path)) and os.access(entry.path, os.R_OK | os.X_OK):
                            waiting.append(f"{name}/")
        return found


def _remove(path: Path) -> None:
    if path.is_dir() and path.resolve() == path:
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _import_roots(change: Change) -> list[Path]:
    """The folders from which the changed Python is imported. An editable install would import the original."""
    roots = []
    for file in change.whole:
        if file.role == "code" and file.path.endswith(".py"):
            folder = Path(file.path).parent
            if "src" in folder.parts and not (change.root / "src/__init__.py").exists():
                folder = Path(*folder.parts[: folder.parts.index("src") + 1])
            while folder.name and (change.root / folder / "__init__.py").exists():
                folder = folder.parent
            roots.append(folder)
    return [
        folder
        for folder in dict.fromkeys(roots)
        if not any(path.stem in sys.stdlib_module_names for path in (change.root / folder).glob("*.py"))
    ]
