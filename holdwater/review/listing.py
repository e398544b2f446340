"""The open findings as markdown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from holdwater.core import render as templates
from holdwater.review.model import Item, PullRequest, Skipped


def render(pr: PullRequest, items: Sequence[Item], skipped: Sequence[Skipped], warnings: Sequence[str]) -> str:
    reasons = Counter(entry.why for entry in skipped).most_common()
    return templates.render("review/listing.md", pr=pr, items=items, reasons=reasons, warnings=warnings)
