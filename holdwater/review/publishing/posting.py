"""Posts each reply exactly once. After any write in doubt, the review is read again before anything is written."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from holdwater.core import cli
from holdwater.core.errors import Gate, RemoteFailed
from holdwater.review.checkout import worktree
from holdwater.review.forges import Doubt, RateLimited
from holdwater.review.model.records import Entry, Hold
from holdwater.review.planning import replies
from holdwater.review.publishing.publication import Publication


def run(job: Publication, teach: Callable[[Entry], Path]) -> None:
    failures = 0
    while True:
        posted = len(job.replied)
        try:
            _await_late_arrivals(job)
            _post_what_is_due(job)
            break
        except Doubt as doubt:
            failures = 1 if len(job.replied) > posted else failures + 1
            if failures >= job.config.PACING.tries:
                raise
            cli.progress(f"{doubt.message} Reading the review again.")
            job.read_again()
    for entry in () if job.dry_run else job.session.open_entries:
        if entry.reply is not None and not entry.closed:
            if entry.id not in job.held:
                _resolve(job, entry)
                job.lessons |= {str(teach(entry))} if entry.teaches else set()
            _journal(job, [entry.id], closed=True)


def _unanswered(job: Publication) -> list[Entry]:
    return [entry for entry in job.session.open_entries if entry.reply is None and not entry.waiting]


def _await_late_arrivals(job: Publication) -> None:
    """A write that got no answer may still be landing."""
    if unseen := [e.sent_at for e in _unanswered(job) if e.sent_at and not job.ledger.answer_to(e)]:
        wait = job.config.PACING.after_doubt
        time.sleep(min(wait, max(0.0, max(unseen) + wait - time.time())))
        job.read_again()


def _post_what_is_due(job: Publication) -> None:
    due = [(entry, job.cited.get(entry.id, [])) for entry in _unanswered(job) if _is_due(job, entry)]
    job.session.held = job.held
    if job.dry_run:
        job.preview["replies"] = [post._asdict() for post in replies.posts(due)]
        return
    job.session.save()
    for number, post in enumerate(replies.posts(due)):
        target = job.destination
        if number and target and not job.cited.keys().isdisjoint(post.ids) and target.tip != target.require():
            raise Doubt(f"{target.label} has moved.", "Publish again.")
        cli.progress(f"Replying to {worktree.some(post.ids)}")
        _journal(job, post.ids, sent_at=time.time())
        try:
            url = job.forge.post(post.body, post.thread)
        except (RemoteFailed, Gate) as failure:
            _journal(job, post.ids, sent_at=time.time() if isinstance(failure, Doubt) else 0)
            raise
        _journal(job, post.ids, sent_at=0, reply=url or "posted")
        job.replied += [{"id": id, "url": url} for id in post.ids]


def _is_due(job: Publication, entry: Entry) -> bool:
    if found := job.ledger.answer_to(entry):
        message, decision = found
        job.session.update(entry.id, sent_at=0, reply=message.url or "posted", closed=decision != entry.decision)
        if entry.sent_at:
            job.replied.append({"id": entry.id, "url": message.url})
        else:
            job.space.warn(f"{entry.id} already has its reply ({decision}), so it gets no second one.")
    elif job.ledger.is_gone(entry):
        job.session.update(entry.id, sent_at=0, reply="", closed=True)
        job.space.warn(f"{entry.id} is no longer in the review, so it gets no reply.")
    else:
        if why := job.ledger.news(entry):
            job.held.setdefault(entry.id, Hold(why, "fetch"))
        return entry.id not in job.held
    if not entry.unpushed:
        job.held.pop(entry.id, None)
    return False


def _resolve(job: Publication, entry: Entry) -> None:
    if not replies.resolves(entry, job.session) or not (thread := job.ledger.quiet_thread(entry)):
        return
    try:
        try:
            job.forge.resolve(thread)
        except Doubt:  # unlike a reply, it can be done twice
            job.forge.resolve(thread)
        job.resolved.append(entry.id)
    except RateLimited:
        raise
    except RemoteFailed as failure:
        job.space.warn(f"{entry.id} has its reply, but its thread was not resolved. {failure.message}")


def _journal(job: Publication, ids: list[str], **changes: Any) -> None:
    for id in ids:
        job.session.update(id, **changes)
    job.session.save()
