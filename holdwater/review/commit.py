"""Makes the commit, from an index of its own, so that what the user has staged stays staged and stays out."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from holdwater.core import cli, process, secrets
from holdwater.core.errors import BadInput, CheckFailed, Gate
from holdwater.review import history, landing, message, worktree
from holdwater.review.draft import Draft
from holdwater.review.session import Fix

Words = dict[str, str]  # fields of the group's entries, which change only if the commit is made


def make(draft: Draft, subject: str, words: Words) -> tuple[Fix, list[str]]:
    space, repo, session, files = draft.space, draft.repo, draft.session, draft.files
    draft.require_a_change()
    group = [entry._replace(**words) for entry in draft.group]  # type: ignore[arg-type]  # all of them text fields
    with tempfile.TemporaryDirectory(prefix="holdwater-") as folder:
        env, text = _staged(draft, Path(folder, "index")), Path(folder, "message")
        text.write_text(message.write(group, subject, draft.plan, space.config.COMMIT), "utf-8", "replace")
        files = repo.names("diff-index", "--cached", "--name-only", "--no-renames", "HEAD", env=env)
        if not files:
            raise Gate("The files are as they were committed.", "Make the edit, then retry.")
        session.committing = {
            "root": str(repo.root),
            "parent": draft.tree.head,
            "files": files,
            "marks": [entry.mark for entry in group],
            "entries": {entry.id: words for entry in group},
        }
        session.save()
        cli.progress(f"Committing {worktree.some(files)}")
        with space.guard.watching(draft.tree, files, commits=True):
            ran = process.run(
                ["git", "commit", "--quiet", "--cleanup=whitespace", "--file", str(text)],
                repo.root,
                timeout=draft.plan.settings.timeout,
                keep=space.config.LIMITS.output_bytes,
                env=env,
                trace=space.guard.trace,
                attended=True,
            )
    session.committing["made"] = ran.ok
    fix = landing.settle(session, space.guard, space.guard.finish, space.warn, space.config.COMMIT)
    if not fix:
        raise CheckFailed(
            f"`git commit` {'ran out of time' if ran.timed_out else 'failed'}, so there is no commit. The edits are kept.",
            "Mend what git or its hook names, then run the same command again.",
            output=secrets.mask(ran.output),
        )
    return fix, files


def _staged(draft: Draft, index: Path) -> dict[str, str]:
    """A copy of the real index keeps its file times and its sparse checkout."""
    env = {"GIT_INDEX_FILE": str(index)}
    if (draft.repo.git_dir / "index").exists():
        shutil.copy2(draft.repo.git_dir / "index", index)
    draft.repo.git("read-tree", "--reset", "HEAD", env=env)
    names = "".join(f"{path}\0" for path in draft.files)
    draft.repo.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names, env=env)
    return env


def adopt(draft: Draft, revision: str, words: Words) -> tuple[Fix, list[str]]:
    """An existing commit is the fix."""
    repo, sha = draft.repo, draft.repo.commit_of(revision)
    if not sha:
        raise BadInput(f"--same-as {revision} is not a commit in this repository.", "Give an id from `git log`.")
    if not history.is_ancestor(repo, sha, "HEAD"):
        raise Gate(f"{sha[:7]} is not on this branch.", "Give a commit that `git log` shows here.")
    fix, files = history.log(repo, sha, most=1)[0].fix, landing.files_of(repo, sha)
    if history.History(repo, draft.tree.head, draft.space.config.COMMIT).is_undone(fix):
        raise Gate(f"{sha[:7]} was undone later on this branch.", "Make the fix again, and commit that.")
    if draft.wanted and draft.wanted.isdisjoint(files):
        draft.space.warn(f"{sha[:7]} does not touch {worktree.some(draft.wanted)}. Check that it is the right commit.")
    for entry in draft.group:
        draft.session.update(entry.id, fixes=(fix,), **words)
        draft.session.release(entry.id, "commit")
    draft.session.save()
    return fix, files


def already_made(draft: Draft, words: Words) -> tuple[Fix, list[str]] | None:
    """With no new edit: the commit that landed as we were killed, or one that only gets its lesson or verdict now."""
    fixes = draft.group[0].fixes
    added = {name: words[name] for name in ("cause", "prevent", "verdict") if words.get(name)}
    if draft.files or any(entry.waiting for entry in draft.group) or not fixes:
        return None
    if fixes[-1] != draft.space.recovered and not added:
        return None
    for entry in draft.group:
        draft.session.update(entry.id, **added)
    draft.session.save()
    return fixes[-1], landing.files_of(draft.repo, fixes[-1].sha)
