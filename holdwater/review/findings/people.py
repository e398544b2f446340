"""A person's comment is one finding, word for word. Only what GitHub itself hides is left out."""

import re

from holdwater.core import text
from holdwater.review.findings import prose, reader
from holdwater.review.findings.markdown import Code, parse

# CodeFlow, a review client, ends a quote with a link that has no label, and adds the thread's status to its root.
_SELECTION_LINK = re.compile(r" ?\[\]\(https?://[^()\s]*\)$")
_STATUS = re.compile(r" #(?:Resolved|Closed|WontFix|ByDesign)$")


def comment(body: str) -> reader.Point:
    blocks = parse(body, sections=False)
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Code):
            lines += block.lines
        elif isinstance(block, str):
            lines.append(_SELECTION_LINK.sub("", block.rstrip()) if block.startswith(">") else block.rstrip())
    words = _STATUS.sub("", text.visible("\n".join(lines)).strip("\n"))
    own = [line for line in reader.opening(blocks) if not line.startswith(">")]
    return reader.Point(words, prose.severity(own[:1]), reader.suggestions(blocks))


def is_resolved(body: str) -> bool:
    return bool(_STATUS.search(body.rstrip()))
