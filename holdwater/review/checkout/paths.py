"""Paths in the repository. A reviewer or a decisions file may name any path; only those inside it get through."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Container, Iterable
from functools import cache
from pathlib import Path

from holdwater.core.errors import BadInput


def inside(root: Path, name: str) -> str | None:
    """The path from the root, with forward slashes, or None if it leads out of the work tree or into .git."""
    if "\0" in name or not name.strip():
        return None
    try:
        if "\\" in name and not os.path.lexists(root / name):
            name = name.replace("\\", "/")
        path = Path(os.path.normpath(root / name))
        parts = (path.parent.resolve() / path.name).relative_to(root.resolve()).parts
    except (ValueError, OSError, RuntimeError):
        return None
    return "/".join(parts) if parts and ".git" not in (part.lower() for part in parts) else None


def typed(root: Path, names: Iterable[str], changed: Collection[str]) -> list[str]:
    """Paths from the command line: from the working directory, or from the root as our messages print them."""
    found = []
    for name in names:
        readings = [path for path in (inside(root, os.path.abspath(name)), inside(root, name)) if path]
        if not readings:
            raise BadInput(f"{name} is not a path inside the repository.", "Name a file or folder in the work tree.")
        found.append(max(readings, key=lambda reading: any(under(path, [reading]) for path in changed)))
    return found


def under(path: str, places: Container[str]) -> bool:
    """Whether the path is one of these files, or lies in one of these folders."""
    return path in places or ("/" in path and under(path.rpartition("/")[0], places))


def matches(path: str, globs: Iterable[str]) -> bool:
    """As in .gitignore: `**` crosses folders, a folder means all in it, and a bare name matches at any depth."""
    return any(path == glob or _pattern(glob).fullmatch(path) for glob in globs)


@cache
def _pattern(glob: str) -> re.Pattern[str]:
    glob = glob.replace("\\", "/").rstrip("/")
    anywhere = "" if "/" in glob else "(?:.*/)?"
    wild = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    pieces = re.split(r"(\*\*/|\*\*|\*|\?)", glob.removeprefix("./").removeprefix("/"))
    return re.compile(anywhere + "".join(wild.get(p) or re.escape(p) for p in pieces) + "(?:/.*)?", re.DOTALL)
