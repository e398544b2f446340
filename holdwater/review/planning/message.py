"""A fix's commit message. No word of the review gets into it, and no word of the reason can pass for a trailer."""

import re
from collections.abc import Sequence

from holdwater.core import render, secrets, text
from holdwater.core.values import CommitFormat
from holdwater.review.model.records import Entry, Plan

_LONGEST_SUBJECT = 72
_ISSUE = re.compile(r"(?i)(?:(?:[\w.-]+/[\w.-]+)?#|GH-|https?://\S+/(?:issues|pull)/)\d")
_MEANS_SOMETHING = re.compile(r"(?im)^(?=[ \t]*(?:[a-z0-9]+(?:-[a-z0-9]+)+[ \t]*:|---|This reverts commit))")


def write(group: Sequence[Entry], subject: str, plan: Plan, style: CommitFormat) -> str:
    reasons = dict.fromkeys(text.visible(entry.words).strip() for entry in group if entry.words)
    subject = text.one_line(subject) or default_subject(group, style)
    if _ISSUE.match(subject):  # GitHub would read `fix: #12` as closing that issue
        subject = f"see {subject}"
    kind = re.escape(style.prefix.rstrip(":"))
    written = render.render(
        "review/commit.txt",
        subject=subject if re.match(rf"{kind}(\([^)]*\))?!?: ", subject) else f"{style.prefix} {subject}",
        reasons=[_MEANS_SOMETHING.sub("> ", reason) for reason in reasons],
        links=dict.fromkeys(e.finding.link or f"{e.finding.kind} {e.finding.comment_id}" for e in group),
        marks=[entry.mark for entry in group],
        co_authors=co_authors(group, plan, style),
        style=style,
    )
    return secrets.mask(written)


def default_subject(group: Sequence[Entry], style: CommitFormat) -> str:
    words = next((entry.words for entry in group if entry.words), "")
    sentence = re.split(r"(?<!\b[ei]\.[ge])[.;] ", text.one_line(words))[0].rstrip(".")
    if len(sentence) + len(style.prefix) < _LONGEST_SUBJECT and sentence:
        return sentence[0].lower() + sentence[1:] if re.match(r"[A-Z][a-z]* ", sentence) else sentence
    files = {path.rpartition("/")[2] for entry in group for path in entry.files}
    return "address the review" + (f" of {text.one_line(files.pop(), 40)}" if len(files) == 1 else "")


def co_authors(group: Sequence[Entry], plan: Plan, style: CommitFormat) -> list[str]:
    if plan.settings.co_author or not plan.by_hand:
        return [plan.settings.co_author or style.agent]
    return list(dict.fromkeys(entry.finding.co_author for entry in group))
