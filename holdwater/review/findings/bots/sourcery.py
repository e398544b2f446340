"""Sourcery's review opens with a greeting and a bullet for each point that has no line to stand on."""

import re

from holdwater.review.findings.markdown import Block, Section
from holdwater.review.findings.reader import Reader, Reading

_GREETING = re.compile(r"Hey\b.{0,60}I've (?:reviewed|found|left)")
_LABEL = re.compile(r"\*\*\W{0,3}(issue|suggestion|nitpick|security)(?: \((\w+)\))?")
# These bullets link to the review's own threads.
_POINTERS = re.compile(r"\W{0,4}(?:Blocking|Security) issues\W{0,4}$", re.IGNORECASE)
_POINTER = re.compile(r"[-*] .*\(\[link\]\(|[-*] .*\(<a href")


class Sourcery(Reader):
    logins = ("sourcery-ai", "sourceryai", "sourcery-ai-experiments")
    boilerplate = re.compile(r"sourcery is free|what I looked at|tips and commands", re.IGNORECASE)
    filler = re.compile(
        rf"{_GREETING.pattern}|\W{{0,4}}(?:Overall|General) (?:Comments|suggestions)|Help me be more useful"
    )
    notice = re.compile(
        r"Reviewer's Guide|^Sorry @|Sourcery (?:is reviewing|has skipped)|We've reviewed this pull request"
    )
    heading = re.compile(r"[-*] (?P<rest>.*)")
    posted = re.compile(r"I've found (\d{1,6}) (?:\w+ )?issue")

    def severity(self, lines: list[str]) -> str | None:
        if not (label := _LABEL.match(lines[0]) if lines else None):
            return super().severity(lines)
        return "high" if "security" in label.groups() else "medium" if label[1] == "issue" else "low"

    def body(self, blocks: list[Block]) -> Reading:
        if not any(isinstance(block, str) and _GREETING.match(block) for block in blocks[:5]):
            return super().body(blocks)
        points: list[Block] = [
            block
            for block in blocks
            if not isinstance(block, Section)
            and not (isinstance(block, str) and (_POINTERS.match(block) or _POINTER.match(block)))
        ]
        return self.with_unknown(Reading(self.entries(points)), blocks)
