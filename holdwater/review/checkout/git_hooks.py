"""The project's git hooks. They all run, but what a pre-commit hook stages beyond the fix never reaches the commit."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from holdwater.core.git import Repo

_SHOWN = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-push")
# The stand-ins are named with `git -c`, which travels in this variable. The real hooks must not see that.
_PASSED_ON = "GIT_CONFIG_PARAMETERS"
_UNSTAGE = """
git diff-index --cached --name-only --no-renames -z HEAD > {folder}/staged || exit
exec git reset --quiet HEAD --pathspec-from-file={folder}/others --pathspec-file-nul
"""


def active(repo: Repo) -> dict[str, Path]:
    folder = repo.root / repo.git("rev-parse", "--git-path", "hooks")
    found = sorted(folder.iterdir()) if folder.is_dir() else []
    return {path.name: path for path in found if not path.suffix and path.is_file() and os.access(path, os.X_OK)}


def shown(repo: Repo) -> list[str]:
    return [name for name in active(repo) if name in _SHOWN]


def stand_ins(repo: Repo, files: Sequence[str], folder: Path) -> list[str]:
    """The options with which git calls each hook through a script of ours. A hook's `git add -u` is undone there."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    others = "".join(f"{spec}\0" for spec in (":/", *(f":(exclude,literal){name}" for name in files)))
    (folder / "others").write_bytes(others.encode(errors="surrogateescape"))
    before = os.environ.get(_PASSED_ON)
    scripts = {name: f'{shlex.quote(path.as_posix())} "$@" || exit' for name, path in active(repo).items()}
    scripts["pre-commit"] = scripts.get("pre-commit", "") + _UNSTAGE.format(folder=shlex.quote(folder.as_posix()))
    for name, script in scripts.items():
        restore = f"export {_PASSED_ON}={shlex.quote(before)}" if before else f"unset {_PASSED_ON}"
        (folder / name).write_bytes(f"#!/bin/sh\n{restore}\n{script}\n".encode(errors="surrogateescape"))
        (folder / name).chmod(0o755)
    return ["-c", f"core.hooksPath={folder}"]


def swept_up(files: Sequence[str], folder: Path) -> set[str]:
    staged = (folder / "staged").read_bytes() if (folder / "staged").exists() else b""
    return set(staged.decode(errors="surrogateescape").split("\0")) - {*files, ""}
