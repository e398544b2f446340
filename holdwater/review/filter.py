"""Decides which findings still need an answer."""

from __future__ import annotations

import hashlib
import re
from typing import NamedTuple

from holdwater.core import text
from holdwater.review import markers
from holdwater.review.model import Item, Message, PullRequest, Skipped, Thread


class Sifted(NamedTuple):
    items: list[Item]
    skipped: list[Skipped]
    warnings: list[str]


def sift(pr: PullRequest, *, everything: bool = False) -> Sifted:
    found = [_item("thread", thread, pr) for thread in pr.threads]
    for kind, messages in (("review", pr.reviews), ("conversation", pr.conversation)):
        found += [_item(kind, Thread((message,), None), pr) for message in messages]
    given = {m.item: m.decision for message in pr.conversation for m in markers.trusted(message, pr)}
    found = [i._replace(closed="answered", earlier=given[i.id]) if i.id in given else i for i in found]
    return Sifted(
        [item for item in found if item.text and (everything or not item.closed)],
        [Skipped(item.comment_id, item.closed) for item in found if item.closed],
        list(pr.warnings),
    )


def _item(kind: str, thread: Thread, pr: PullRequest) -> Item:
    root = thread.messages[0]
    suggestion = re.search(r"(?ms)^```suggestion\n(.*?)\n?^```", root.body)
    return Item(
        id="h" + hashlib.sha256(f"{kind} {root.id}".encode()).hexdigest()[:7],
        kind=kind,
        comment_id=root.id,
        author=root.author.login,
        path=thread.path,
        line=thread.line,
        severity=None,
        text="\n\n".join(text.visible(message.body) for message in thread.messages),
        suggestion=suggestion[1] if suggestion else None,
        outdated=thread.outdated,
        start_line=thread.start_line,
        url=root.url,
        title=text.one_line(root.body, 72),
        digest=hashlib.sha256(root.body.encode(errors="replace")).hexdigest()[:12],
        is_bot=root.author.is_bot,
        outsider=markers.is_outsider(root, pr),
        closed=_closed(thread, [message for message in thread.messages if not message.pending] or [root], pr),
    )


def _closed(thread: Thread, messages: list[Message], pr: PullRequest) -> str | None:
    if thread.resolved:
        return "resolved"
    if not messages[0].body.strip():
        return "no finding"
    return "answered" if markers.is_ours(messages[-1], pr) or markers.trusted(messages[-1], pr) else None
