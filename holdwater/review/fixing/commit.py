"""Makes the commit, from an index of its own, so that what the user has staged stays staged and stays out."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from holdwater.core import cli, process, secrets
from holdwater.core.errors import BadInput, CheckFailed, Gate
from holdwater.review.checkout import commits, git_hooks, worktree
from holdwater.review.fixing import landing, verdicts
from holdwater.review.fixing.draft import Draft
from holdwater.review.model.records import LONGEST_REASON, Fix
from holdwater.review.planning import message

Words = dict[str, str]  # fields of the group's entries, which change only if the commit is made
Made = tuple[Fix, list[str]]


def words(draft: Draft, reason: str, cause: str, prevent: str, verdict: str) -> Words:
    """An earlier verdict does not carry over: it was reached on other code."""
    if len(reason) > LONGEST_REASON:
        raise BadInput(f"--reason is over {LONGEST_REASON:,} characters.", "Shorten it: GitHub takes no longer reply.")
    given = {"told": reason.strip(), "cause": cause.strip(), "prevent": prevent.strip()}
    cited = verdicts.citation(draft.repo, verdict) if verdict else ""
    return {name: text for name, text in given.items() if text} | {"verdict": cited}


def make(draft: Draft, subject: str, words: Words) -> Made:
    space, repo, session = draft.space, draft.repo, draft.session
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
        own_hooks = space.guard.folder / "hooks"
        git = ["git", *git_hooks.stand_ins(repo, files, own_hooks)]
        cli.progress(f"Committing {worktree.some(files)}")
        with space.guard.watching(draft.tree, files, commits=True):
            ran = process.run(
                [*git, "commit", "--quiet", "--cleanup=whitespace", "--file", str(text)],
                repo.root,
                timeout=draft.plan.settings.timeout,
                keep=space.config.LIMITS.output_bytes,
                env=env,
                trace=space.guard.trace,
                attended=True,
            )
    session.committing["made"] = ran.ok
    fix = landing.settle(session, space.guard, lambda: space.guard.finish(ran), space.config.COMMIT)
    if not fix:
        raise CheckFailed(
            f"`git commit` {'ran out of time' if ran.timed_out else 'failed'}. The edits are kept.",
            "Mend what git or its hook names, then run the same command again.",
            output=secrets.mask_output(ran.output),
        )
    if strays := git_hooks.swept_up(files, own_hooks):
        space.warn(f"A hook also staged {worktree.some(strays)}. That was left out of the commit.")
    return fix, files


def _staged(draft: Draft, index: Path) -> dict[str, str]:
    """A copy of the real index keeps its file times and its sparse checkout."""
    env = {"GIT_INDEX_FILE": str(index)}
    if (draft.repo.git_dir / "index").exists():
        shutil.copy2(draft.repo.git_dir / "index", index)
    draft.repo.git("read-tree", "--reset", "HEAD", env=env)
    # What was done in the index alone counts too: `git rm --cached`, or `git add --chmod`.
    changes = {path: draft.tree.changes[path] for path in draft.files}
    staged = (f"{c.staged}\t{path}\0" for path, c in changes.items() if c.staged not in ("", "intended", c.committed))
    if entries := "".join(staged):
        draft.repo.git("update-index", "-z", "--index-info", stdin=entries, env=env)
    names = "".join(f"{path}\0" for path, change in changes.items() if not change.dropped)
    draft.repo.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names, env=env)
    return env


def existing(draft: Draft, same_as: str | None, words: Words, adds_files: bool) -> Made | None:
    """No new commit is due if one is named, landed as we were killed, or only gets its lesson or verdict now."""
    if same_as:
        return _adopt(draft, same_as, words)
    first = draft.group[0]
    if draft.files or not all(entry.fixes for entry in draft.group):
        return None
    if first.fixes[-1] != draft.space.recovered:
        news = any(text and name != "told" and text != getattr(first, name) for name, text in words.items())
        if adds_files or not news or first.closed:
            return None
        for entry in draft.group:
            draft.session.update(entry.id, **words)
        draft.session.save()
    return first.fixes[-1], commits.files_of(draft.repo, first.fixes[-1].sha)


def _adopt(draft: Draft, revision: str, words: Words) -> Made:
    repo, sha = draft.repo, draft.repo.commit_of(revision)
    if not sha:
        raise BadInput(f"--same-as {revision} is not a commit in this repository.", "Give an id from `git log`.")
    if not commits.is_ancestor(repo, sha, "HEAD"):
        raise Gate(f"{sha[:7]} is not on this branch.", "Give a commit that `git log` shows here.")
    fix, files = commits.log(repo, sha, most=1)[0].fix, commits.files_of(repo, sha)
    if commits.History(repo, draft.tree.head, draft.space.config.COMMIT).is_undone(fix):
        raise Gate(f"{sha[:7]} was undone later on this branch.", "Make the fix again, and commit that.")
    if draft.wanted and draft.wanted.isdisjoint(files):
        draft.space.warn(f"{sha[:7]} does not touch {worktree.some(draft.wanted)}. Check that it is the right commit.")
    for entry in draft.group:
        draft.session.update(entry.id, fixes=(fix,), **words)
        draft.session.release(entry.id, "commit")
    draft.session.save()
    return fix, files
