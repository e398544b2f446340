"""Settles a `git commit` that has ended, however it ended: it holds our files alone, and it is on record."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from pathlib import Path

from holdwater.core import process
from holdwater.core.git import Repo
from holdwater.core.values import CommitFormat
from holdwater.review import history, worktree
from holdwater.review.guard import Guard
from holdwater.review.history import Commit
from holdwater.review.records import Fix
from holdwater.review.session import Session


def settle(
    session: Session, guard: Guard, put_back: Callable[[], object], warn: Callable[[str], None], style: CommitFormat
) -> Fix | None:
    """The same steps serve after a kill, so each can be taken twice. Returns the commit, if one was made."""
    repo, pending = session.repo, session.committing
    if not pending or pending["root"] != str(repo.root):
        put_back()
        return None
    process.wait_for_orphan(guard.trace)
    recent = history.log(repo, "--first-parent", "HEAD", most=200)
    marks = {f"{style.item_trailer}: {mark}" for mark in pending["marks"]}
    children = (commit for commit in recent if commit.parents == [pending["parent"]])
    # A hook may rewrite the message, so a commit that we saw git make needs no trailer.
    made = next((commit for commit in children if pending.get("made") or marks & {*commit.lines}), None)
    if made and made is recent[0]:
        made = _without_strays(repo, made, pending["files"], warn)
    if made:
        worktree.refresh_index(repo, pending["files"])
    put_back()
    for id, words in pending["entries"].items() if made else ():
        if made and id in session.entries:
            session.update(id, fixes=(*session.entries[id].fixes, made.fix), **words)
            session.release(id, "commit")
    session.committing = None
    session.save()
    return made.fix if made else None


def files_of(repo: Repo, sha: str) -> list[str]:
    return repo.names("diff-tree", "-r", "--root", "--name-only", "--no-commit-id", "--no-renames", sha)


def _without_strays(repo: Repo, made: Commit, files: list[str], warn: Callable[[str], None]) -> Commit:
    """A hook's `git add -u` sweeps in whatever else is dirty. The commit is made again without that."""
    strays = set(files_of(repo, made.sha)) - set(files)
    if not strays:
        return made
    with tempfile.TemporaryDirectory() as folder:
        env = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        repo.git("read-tree", made.sha, env=env)
        worktree.refresh_index(repo, strays, env, to=made.parents[0])
        tree = repo.git("write-tree", env=env)
    text = repo.git("cat-file", "commit", made.sha).partition("\n\n")[2] + "\n"
    signed = ["-S"] if repo.attempt("config", "--bool", "commit.gpgsign").stdout.strip() == "true" else []
    clean = repo.git("commit-tree", *signed, "-p", made.parents[0], tree, stdin=text)
    repo.git("update-ref", "-m", "holdwater: leave out what a hook added", "HEAD", clean, made.sha)
    warn(f"A hook added {worktree.some(strays)} to the commit. That was taken out again.")
    return history.log(repo, clean, most=1)[0]
