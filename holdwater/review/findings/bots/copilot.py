"""Copilot's review is an overview, but it folds away the findings that it chose not to post."""

import re

from holdwater.review.findings.markdown import Block, Section
from holdwater.review.findings.reader import LINES, Reader, Reading

_UNPOSTED = re.compile(r"suppressed|previously missed", re.IGNORECASE)
_OVERVIEW = re.compile(r"overview|copilot reviewed|reviewed changes|review effort|^#+ \W{1,3} ?[A-Z]", re.I | re.M)
_UNPOSTED_HEADING = re.compile(r"#{2,4} (?:comments suppressed|suppressed comments|previously missed)", re.IGNORECASE)


class Copilot(Reader):
    logins = ("copilot", "copilot-pull-request-reviewer", "copilot-swe-agent")
    boilerplate = re.compile(
        r"summary per file|file summaries|files? not reviewed|review details|what changed|overview|resolved since"
        r"|\bopen \(\d|\d (?:open|resolved) (?:issue|finding)",
        re.IGNORECASE,
    )
    filler = re.compile(
        r"\W{0,2}Previously missed \(|In code that hasn't changed"
        r"|\W{0,6}(?:Files reviewed|Comments generated|Review effort)"
    )
    heading = re.compile(
        rf"\*\*`?(?P<path>[^*`:]{{1,300}}(?=:\d)|[^*`:\s]{{1,300}}\.\w+)(?::{LINES})?`?\*\*:?(?P<rest>.*)"
    )
    posted = re.compile(r"generated (\d{1,6}) comment")

    def body(self, blocks: list[Block]) -> Reading:
        reading = Reading()
        rest = self._take_unposted(blocks, reading)
        if reading.findings or _OVERVIEW.search(self.text([block for block in rest if isinstance(block, str)])):
            return self.with_unknown(reading, rest)
        return super().body(rest)

    def _take_unposted(self, blocks: list[Block], reading: Reading) -> list[Block]:
        rest: list[Block] = []
        for at, block in enumerate(blocks):
            if isinstance(block, str) and _UNPOSTED_HEADING.match(block):
                self._read(Section(block, blocks[at + 1 :]), reading)
                break
            if isinstance(block, Section) and _UNPOSTED.search(block.summary):
                self._read(block, reading)
            elif isinstance(block, Section):
                rest.append(Section(block.summary, self._take_unposted(block.blocks, reading)))
            else:
                rest.append(block)
        return rest

    def _read(self, section: Section, reading: Reading) -> None:
        reading.add(section, [f._replace(text=re.sub(r"^[*-] ", "", f.text)) for f in self.entries(section.blocks)])
