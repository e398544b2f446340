"""The project's git hooks. They all run, but what a pre-commit hook stages beyond the fix never reaches the commit."""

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


def for_commit(repo: Repo, files: Sequence[str], folder: Path) -> list[str]:
    """The options with which git calls each hook through a script of ours. A hook's `git add -u` is undone there."""
    scripts = _calls(repo)
    scripts["pre-commit"] = scripts.get("pre-commit", "") + _UNSTAGE.format(folder=shlex.quote(folder.as_posix()))
    options = _stand_ins(scripts, folder)
    others = "".join(f"{spec}\0" for spec in (":/", *(f":(exclude,literal){name}" for name in files)))
    (folder / "others").write_bytes(others.encode(errors="surrogateescape"))
    return options


def for_remote(repo: Repo, programs: Path, folder: Path) -> list[str]:
    """The same for a push or a fetch. Git puts its own programs first on a hook's PATH, so ours go before them."""
    first = f'export PATH={shlex.quote(programs.as_posix())}:"$PATH"\n'
    return _stand_ins({name: first + call for name, call in _calls(repo).items()}, folder)


def _calls(repo: Repo) -> dict[str, str]:
    return {name: f'{shlex.quote(path.as_posix())} "$@" || exit' for name, path in active(repo).items()}


def _stand_ins(scripts: dict[str, str], folder: Path) -> list[str]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    # Git's clean-up sees only the index in use, and would prune what the user's alone holds.
    passed_on = shlex.quote(f"{os.environ.get(_PASSED_ON, '')} 'gc.auto=0' 'maintenance.auto=false'".strip())
    for name, script in scripts.items():
        (folder / name).write_bytes(os.fsencode(f"#!/bin/sh\nexport {_PASSED_ON}={passed_on}\n{script}\n"))
        (folder / name).chmod(0o755)
    return ["-c", f"core.hooksPath={folder}", "-c", "gc.auto=0", "-c", "maintenance.auto=false"]


def swept_up(files: Sequence[str], folder: Path) -> set[str]:
    staged = (folder / "staged").read_bytes() if (folder / "staged").exists() else b""
    return set(staged.decode(errors="surrogateescape").split("\0")) - {*files, ""}
