"""Qodo lays its findings out in a table or a list, each in a section, and strikes through those that were fixed."""

import re

from holdwater.review.findings.markdown import Block, Section, walk
from holdwater.review.findings.reader import LINES, Place, Point, Reader, Reading, place_of

_LAYOUT = re.compile(r"Code Review by Qodo|PR Reviewer Guide|PR Code Suggestions")
_FOLD = re.compile(r"\bView \w+ \(\d+\)")
_LOCATION = re.compile(rf"[\[>](?P<path>[^\s<>\[\]]{{1,300}}) ?\[R?{LINES}\]")


class Qodo(Reader):
    logins = (
        *("qodo-code-review", "qodo-free-for-open-source-projects", "qodo-merge-pro", "qodo-merge-pro-for-open-source"),
        *("codiumai-pr-agent-free", "codiumai-pr-agent-pro"),
    )
    boilerplate = re.compile(
        r"<s>|^(?:<\w{1,8}>){0,2}\W{0,4}(?:suggestion importance|previous (?:suggestions|reviews)|context sources"
        r"|tip of the day|tool usage guide|evidence$|code$)",
        re.IGNORECASE,
    )
    filler = re.compile(
        rf"\W{{0,8}}(?:{_LAYOUT.pattern}|Here are some key observations|Explore these optional|Latest suggestions up to"
        r"|Estimated effort to review|PR contains tests|No (?:relevant tests|security concerns|major issues|code sugg)"
        r"|Recommended focus areas|Bugs \(\d|Great, no issues|Qodo reviewed your code|To ensure code accuracy"
        r"|Review updated until|Description$|Category\*\*|\[[ x]\] )"
        r"|(?:High|Medium|Low)?\s*(?:High-level|Possible issue|General|Security|Learned\s+best practice)?$"
    )
    notice = re.compile(
        r"^\W{0,8}(?:(?:PR|Review) Summary by Qodo|Qodo (?:is busy|reviews are paused)|Persistent review)"
    )
    fixed = re.compile(r"(?m)^<s>\d")

    def body(self, blocks: list[Block]) -> Reading:
        if not any(isinstance(block, str) and _LAYOUT.search(block) for block in blocks[:8]):
            return super().body(blocks)
        loose = self.comment([block for block in blocks if not isinstance(block, Section)])
        return Reading([*self._sections(blocks), *([loose] if loose.text else [])])

    def _sections(self, blocks: list[Block]) -> list[Point]:
        findings: list[Point] = []
        for block in blocks:
            if isinstance(block, Section) and _FOLD.search(block.summary):
                findings += self._sections(block.blocks)
            elif isinstance(block, Section) and (finding := self.comment([block], _place(block))).text:
                findings.append(finding)
        return findings


def _place(section: Section) -> Place:
    lines = (block.summary if isinstance(block, Section) else block for block in walk(section.blocks))
    found = next(filter(None, (_LOCATION.search(line) for line in lines if isinstance(line, str))), None)
    return place_of(found) if found else Place()
