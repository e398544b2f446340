"""Holdwater's own stored documents: versioned JSON, and the lock that a writer holds."""

import contextlib
import json
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from holdwater.core import digest, files, secrets
from holdwater.core.errors import BadInput, Gate
from holdwater.core.git import Repo


def folder_for(repo: Repo | None) -> Path:
    """In a repository, inside its git directory; elsewhere, one folder in the user's cache per working directory."""
    if repo:
        return repo.common_dir / "holdwater"
    return cache_folder() / "folders" / digest.of(str(Path.cwd()))


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return Path(base, "holdwater")


def load(path: Path, version: int) -> dict[str, Any] | None:
    """The document, or None if there is none. One that is damaged or newer than `version` is never overwritten."""
    try:
        document = json.loads(path.read_bytes())
        newer = document["version"] > version
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise BadInput(f"{path} is damaged.", "Move that file away and start again; commits and edits stay.") from None
    if newer:
        raise BadInput(f"{path} was written by a newer Holdwater.", "Upgrade Holdwater.")
    return dict(document)


def save(path: Path, version: int, document: dict[str, Any], exact: Collection[str] = ()) -> None:
    """Credentials are masked, except under the `exact` keys, which hold paths and commands that must still work."""
    files.write_atomically(path, secrets.masked_json({**document, "version": version}, exact))


@contextlib.contextmanager
def locked(path: Path, what: str, patience: float = 5) -> Iterator[None]:
    """The system lets go of the lock when its holder dies, so it is never stale."""
    import filelock

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(path).acquire(timeout=patience)
    except filelock.Timeout:
        raise Gate(f"Another Holdwater command is working on {what}.", "Wait for it to end, then retry.") from None
    with held:
        yield
