"""The change that a claim is about: the base, and each file before and after."""

from __future__ import annotations

import difflib
import fnmatch
import hashlib
import itertools
import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from holdwater.core import files, git
from holdwater.core.errors import BadInput
from holdwater.verify.claim import roles
from holdwater.verify.model import Plan

_SMALL_PROJECT = 12
_FILES_A_COMMAND = 100
_MOST_FILES_WITHOUT_GIT = 5000


@dataclass(frozen=True)
class File:
    path: str
    before: bytes | None
    after: bytes | None

    @property
    def role(self) -> roles.Role:
        return roles.role_of(self.path)

    @cached_property
    def old(self) -> str:
        return as_text(self.before)

    @cached_property
    def new(self) -> str:
        return as_text(self.after)

    @cached_property
    def hunks(self) -> list[tuple[range, range]]:
        """The lines, counted from 0, that each edit took out and put in."""
        matcher = difflib.SequenceMatcher(None, self.old.split("\n"), self.new.split("\n"))
        return [(range(a, b), range(c, d)) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]

    @cached_property
    def added(self) -> dict[int, str]:
        lines = self.new.split("\n")
        return {number: lines[number] for _, put in self.hunks for number in put}


@dataclass(frozen=True)
class Change:
    """Paths are from `root`, the repository's if there is one. Commands run in `folder`."""

    repo: git.Repo | None
    root: Path
    folder: Path
    base: str | None
    files: tuple[File, ...]  # those that the claim is about
    whole: tuple[File, ...]  # also those outside the plan's `paths`
    project: tuple[str, ...]  # every file under `folder`

    def having(self, *wanted: roles.Role) -> list[File]:
        return [file for file in self.files if file.role in wanted]

    def read(self, path: str) -> str:
        return as_text(_content(self.root / path))


def as_text(content: bytes | None) -> str:
    """Nothing, for a file that is absent or is not text."""
    try:
        return files.decode(content or b"", "")
    except BadInput:
        return ""


def find(plan: Plan, ours: Collection[Path]) -> Change:
    """`ours` are the plan and the report, which are no part of the change."""
    repo = git.find(plan.folder or Path.cwd())
    root = (repo.root if repo else plan.folder or Path.cwd()).resolve()
    folder = plan.folder or root
    left_out = {path.resolve() for path in ours}
    earlier = _base_folder(plan, folder, repo)

    def counts(name: str) -> bool:
        path = root / name
        is_earlier = earlier and earlier != folder and path.is_relative_to(earlier)
        return path not in left_out and path.is_relative_to(folder) and not is_earlier

    untracked = repo.names("ls-files", "--others", "--exclude-standard") if repo else list(_walk(root))
    untracked = [name for name in untracked if counts(name) and not roles.is_foreign(name)]
    tracked = [name for name in repo.names("ls-files") if counts(name)] if repo else []
    base, whole = _since(plan.base, earlier, repo, root, folder, untracked)
    whole = [file for file in whole if counts(file.path) and file.before != file.after]
    project = tuple(sorted({*tracked, *untracked}))
    chosen = _chosen(plan, root, folder, [*project, *(file.path for file in whole)])
    about = tuple(file for file in whole if not plan.paths or file.path in chosen)
    return Change(repo, root, folder, base, about, tuple(whole), project)


def uncommitted(root: Path, paths: Sequence[str]) -> Change:
    """These files and folders, against HEAD."""
    repo = git.find(root)
    assert repo
    wanted = {Path(path) for path in paths}

    def counts(name: str) -> bool:
        return not wanted.isdisjoint([Path(name), *Path(name).parents])

    untracked = filter(counts, repo.names("ls-files", "--others", "--exclude-standard"))
    found = tuple(file for file in _files_since(repo, "HEAD", list(untracked)) if counts(file.path))
    return Change(repo, repo.root, repo.root, "HEAD", found, found, ())


def _base_folder(plan: Plan, folder: Path, repo: git.Repo | None) -> Path | None:
    is_folder = plan.base and (folder / plan.base).is_dir() and not (repo and repo.commit_of(plan.base))
    return (folder / (plan.base or "")).resolve() if is_folder else None


def _since(
    base: str | None, earlier: Path | None, repo: git.Repo | None, root: Path, folder: Path, untracked: list[str]
) -> tuple[str | None, list[File]]:
    if earlier:
        return (None, []) if earlier == folder else (f"the folder {base}", _since_folder(earlier, root, folder))
    if base and not repo:
        raise BadInput(f"The base {base} is no folder, and this is no git repository.", "Leave the base out.")
    return _since_commit(repo, base, untracked) if repo else (None, [])


def examined(change: Change, plan: Plan) -> list[str]:
    """The changed files. With none: the plan's `paths`, or a small project's code, or the files that it names."""
    if change.files:
        return [file.path for file in change.files]
    if plan.paths:
        return sorted(_chosen(plan, change.root, change.folder, change.project))
    code = [name for name in change.project if roles.role_of(name) in ("code", "test")]
    if len(code) <= _SMALL_PROJECT:
        return code
    said = [plan.test or "", *(case.command for attempt in plan.attempts for case in attempt.cases)]
    said += [attempt.search.function for attempt in plan.attempts if attempt.search]
    words = set(re.findall(r"[\w-]+", " ".join(said)))
    return [name for name in code if Path(name).stem in words]


def blob_ids(change: Change, paths: Sequence[str]) -> dict[str, str | None]:
    """What `git hash-object` calls each file as it is now, or None for one that is deleted."""
    present = [path for path in paths if (change.root / path).is_file()]
    ids = []
    for start in range(0, len(present), _FILES_A_COMMAND):
        batch = present[start : start + _FILES_A_COMMAND]
        if change.repo:
            ids += change.repo.git("hash-object", "--", *batch).split()
        else:
            contents = ((change.root / path).read_bytes() for path in batch)
            ids += [hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest() for content in contents]
    return dict.fromkeys(paths) | dict(zip(present, ids, strict=True))


def _chosen(plan: Plan, root: Path, folder: Path, names: Collection[str]) -> set[str]:
    chosen: set[str] = set()
    for given in plan.paths:
        path = Path(os.path.relpath(folder / given.replace("\\", "/"), root)).as_posix()
        found = {n for n in names if path in (n, ".") or n.startswith(f"{path}/") or fnmatch.fnmatchcase(n, path)}
        if not found:
            raise BadInput(f"`paths` names {given}, which matches no file.", f"Give each path from {folder}.")
        chosen |= found
    return chosen


def _since_folder(earlier: Path, root: Path, folder: Path) -> list[File]:
    return [
        File((folder / name).relative_to(root).as_posix(), _content(earlier / name), _content(folder / name))
        for name in _walk(earlier)
    ]


def _since_commit(repo: git.Repo, given: str | None, untracked: list[str]) -> tuple[str | None, list[File]]:
    # Stray notes and logs lie about in most work trees, and must not make one count as dirty.
    new = [name for name in untracked if roles.role_of(name) in ("code", "test", "test-settings")]
    name = given or _default_base(repo, bool(new))
    commit = repo.commit_of(name)
    if given and not commit:
        raise BadInput(f"The base {given} is not a commit here.", "Give a commit, branch or tag; fetch it if need be.")
    if not commit:
        return None, []
    label = commit[:10] if commit.startswith(name) else f"{name} ({commit[:10]})"
    return label, _files_since(repo, commit, new)


def _files_since(repo: git.Repo, commit: str, new: list[str]) -> list[File]:
    listed = repo.names("diff", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules", commit, "--")
    found = {name: File(name, None, _content(repo.root / name)) for name in new}
    for status, path in zip(listed[::2], listed[1::2], strict=True):
        old_mode, new_mode, blob = status.lstrip(":").split()[:3]
        if "120000" not in (old_mode, new_mode):
            before = _blob(repo, blob, path) if blob.strip("0") else None
            found[path] = File(path, before, _content(repo.root / path))
    return [found[path] for path in sorted(found)]


def _blob(repo: git.Repo, blob: str, path: str) -> bytes:
    """As a checkout would write it, so that line ends compare."""
    return repo.attempt("cat-file", "--filters", f"--path={path}", blob).stdout.encode(errors="surrogateescape")


def _default_base(repo: git.Repo, has_new_files: bool) -> str:
    if has_new_files or repo.names("status", "--porcelain", "--untracked-files=no", "--ignore-submodules"):
        return "HEAD"
    head = repo.commit_of("HEAD")
    for branch in ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk"):
        if fork := repo.attempt("merge-base", "HEAD", branch).stdout.strip():
            return fork if fork != head else "HEAD~1"
    return "HEAD~1"


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _walk(top: Path) -> Iterator[str]:
    def names() -> Iterator[str]:
        for parent, folders, found in os.walk(top):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and not roles.is_foreign(name))
            yield from (Path(parent, name).relative_to(top).as_posix() for name in sorted(found))

    return itertools.islice(names(), _MOST_FILES_WITHOUT_GIT)
