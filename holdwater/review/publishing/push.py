"""Pushes the fixes, if the pull request lacks any, and nothing that the user has not seen."""

from __future__ import annotations

from holdwater.core import text
from holdwater.core.errors import Gate
from holdwater.review.checkout import commits, worktree
from holdwater.review.fixing import checks
from holdwater.review.planning import approval
from holdwater.review.publishing import destination
from holdwater.review.publishing.destination import Destination
from holdwater.review.publishing.publication import Publication
from holdwater.review.state import branch


def run(job: Publication) -> None:
    job.begin()
    if not job.fixed():
        return
    job.destination = target = destination.find(job.space, branch.require(job.session), job.pr.head.sha)
    head = job.space.repo.git("rev-parse", "HEAD")
    if not target:
        job.space.warn("There is no remote, so nothing was pushed. Push before you post these replies.")
        job.see_commits(head)
    elif not _lacks_a_fix(job, target, head):
        job.see_commits(job.agreed_tip(target))
    else:
        _refuse_unlisted(job, target.tip)
        if job.dry_run:
            going = commits.log(job.space.repo, "--first-parent", "--reverse", f"{target.tip}..{head}")
            job.preview["commits"] = [{"sha": commit.sha, "subject": commit.lines[0]} for commit in going]
        else:
            _run_the_slow_suite(job, target)
            target.push(head, job.plan.settings.timeout)
            job.pushed = True
            job.read()
        job.see_commits(head if job.dry_run else job.agreed_tip(target))


def _lacks_a_fix(job: Publication, target: Destination, head: str) -> bool:
    repo, style = job.space.repo, job.config.COMMIT
    target.download()
    if commits.is_ancestor(repo, head, target.tip):
        return False
    here, there = commits.History(repo, head, style), commits.History(repo, target.tip, style)
    if not any(here.standing(entry) and not there.standing(entry) for entry in job.fixed()):
        return False
    if not commits.is_ancestor(repo, target.tip, head):
        raise target.diverged()
    return True


def _refuse_unlisted(job: Publication, tip: str) -> None:
    listed = {sha for sha, _ in job.plan.carried}
    others = commits.others(job.space.repo, tip, job.session.entries.values(), job.config.COMMIT)
    if unlisted := [f"{c.sha[:7]} {text.one_line(c.lines[0], 80)}" for c in others if c.sha not in listed]:
        job.session.head["sha"] = tip  # so that the next plan lists these very commits
        job.session.save()
        message = f"The push would carry {text.count(len(unlisted), 'commit')} that the plan did not list."
        raise Gate(message, approval.show_again(), output="\n".join(unlisted))


def _run_the_slow_suite(job: Publication, target: Destination) -> None:
    repo, tree = job.space.repo, worktree.read(job.space.repo)
    if behind := {path for entry in job.fixed() for path in entry.files} & tree.changes.keys():
        job.space.warn(f"The uncommitted changes in {worktree.some(behind)} are not pushed.")
    if commands := job.plan.settings.before_push:
        files = repo.names("diff-tree", "-r", "--name-only", "--no-renames", target.tip, "HEAD")
        step = "Mend it with a follow-up `commit ID`, then publish again. Nothing was pushed or posted."
        checks.Checks(job.space, job.plan, job.baseline, tree).all_pass(commands, files, (), step)
        job.read()  # that left time for the pull request to close
        target.require()
