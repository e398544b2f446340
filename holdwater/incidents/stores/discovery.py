"""Where stores are kept: in a project, and in the user's home on that project's behalf."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from holdwater.core import files
from holdwater.core.errors import BadInput
from holdwater.core.values import Limits

MARKDOWN = (".md", ".markdown", ".mdx")
_SUFFIXES = (*MARKDOWN, ".json", ".jsonl", ".ndjson", ".db", ".sqlite", ".sqlite3")
_STORE = re.compile(
    r"(?i)(?:^|/)(?:\.learnings/|docs/solutions/|\.claude/(?:agent-)?memory/|\.codex/memories/|\.wolf/buglog\.json$|"
    r"claude-mem\.db$|\.?(?:diary|moltnet)/|[\w.-]*(?:diary|memory|memories|mem0|moltnet)[\w.-]*\.(?:nd)?jsonl?$|"
    r"(?:lessons|learnings|errors|mistakes)\.md$|rcas?[/_-])|post[ _-]?mortem|incident|outage|lessons[ _-]learn|"
    r"复盘|事故|故障|障害|ポストモーテム"
)
# Other people's files, test data, and instructions that only talk about incidents.
_PASSED_OVER = re.compile(
    r"(?:^|/)(?:\.git|\.hg|node_modules|vendor|site-packages|__pycache__|\.?venv|\.tox|\.next|\.\w+_cache|fixtures|"
    r"testdata|ISSUE_TEMPLATE|\.\w+/(?:skills|commands|agents|rules|prompts|plugins|worktrees))$"
)


class Source(NamedTuple):
    path: Path
    named: bool = False  # by the user: trouble with it is an error, not a warning
    project: Path | None = None  # it holds other projects' entries too


def named(paths: list[Path]) -> Iterator[Source]:
    """These files, and every note and store in these folders."""
    for path in paths:
        if path.is_dir():
            yield from map(Source, _walk(path))
        else:
            yield Source(path, named=True)


def in_project(root: Path, lessons: Path, limits: Limits) -> Iterator[Source]:
    """The stores of the project at `root`, with paths that lead there from the working directory."""
    yield from (Source(_from_here(path)) for path in _walk(lessons))
    for path in _walk(root):
        if _STORE.search(f"{root.name}/{path.relative_to(root).as_posix()}"):
            yield Source(_from_here(path))
    yield from map(Source, _walk(_claude_memory(root, limits)))
    shared = (
        _home("CODEX_HOME", ".codex") / "memories/MEMORY.md",
        _home("CLAUDE_MEM_DATA_DIR", ".claude-mem") / "claude-mem.db",
    )
    yield from (Source(path, project=root) for path in shared if path.is_file())
    if graph := os.environ.get("MEMORY_FILE_PATH"):
        yield Source(Path(graph).expanduser())


def _from_here(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _walk(top: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        here = Path(folder)
        if here != top and ("SKILL.md" in names or "pyvenv.cfg" in names):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not _PASSED_OVER.search(f"{here.name}/{name}"))
        wanted = (here / name for name in sorted(names) if name.lower().endswith(_SUFFIXES) and name[:2] != "._")
        yield from (path for path in wanted if path.is_file())


def _home(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual).expanduser()


def _claude_memory(root: Path, limits: Limits) -> Path:
    """A repository's shared settings are not asked: they come with the branch, and could point at any folder."""
    home = _home("CLAUDE_CONFIG_DIR", ".claude")
    for settings in (root / ".claude/settings.local.json", home / "settings.json"):
        try:
            (keys,) = files.json_documents(files.read_text(settings, limits.yaml_bytes), str(settings))
            return root / Path(keys["autoMemoryDirectory"]).expanduser()
        except (BadInput, ValueError, KeyError, TypeError):
            continue
    return home / "projects" / re.sub("[^A-Za-z0-9]", "-", str(root)) / "memory"
