"""Greptile folds the findings that it could not post inline into a comment of their own, or into its summary."""

import re

from holdwater.review.findings import prose
from holdwater.review.findings.markdown import Block, Code, Section, walk
from holdwater.review.findings.reader import LINES, Place, Point, Reader, Reading, place_of

_UNPOSTED = re.compile(r"additional comments|comments outside diff", re.IGNORECASE)
_SUMMARY = re.compile(r"greptile (?:overview|summary)|confidence score|^\W{0,6}PR Summary", re.IGNORECASE)
_LINES_IN_PROMPT = re.compile(rf"Line: {LINES}$")


class Greptile(Reader):
    logins = ("greptile-apps", "greptile-apps-staging")
    boilerplate = re.compile(
        r"summary|overview|confidence|files? (?:changed|analysis)|diagram|flowchart", re.IGNORECASE
    )
    filler = re.compile(r"\W{0,2}(?:\d+ files? reviewed|No files reviewed|\[?Edit (?:Code Review|PR Review))")
    notice = re.compile(r"^\W{0,4}(?:Too many files changed|Skipped: |Your free trial)")
    heading = re.compile(
        rf"(?:\d+\. |\*\*(?=`[^`]+`\*\*))`(?P<path>[^`]{{1,300}})`(?:\*\*)?(?:, lines? {LINES})?(?: \(\[link\]\S+)?$"
    )

    def comment(self, blocks: list[Block], place: Place = Place()) -> Point:  # noqa: B008 (immutable)
        if place.path and not place.line:  # only the prompt for agents names the lines
            prompts = (line for code in walk(blocks) if isinstance(code, Code) for line in code.lines[:5])
            if found := next(filter(None, map(_LINES_IN_PROMPT.match, prompts)), None):
                place = place_of(found, place.path)
        return super().comment(blocks, place)

    def body(self, blocks: list[Block]) -> Reading:
        reading = Reading()
        rest: list[Block] = []
        for at, block in enumerate(blocks):
            if isinstance(block, Section) and _UNPOSTED.search(block.summary):
                reading.add(block, self.entries(block.blocks))
            elif isinstance(block, str) and block.startswith(("#", "<h")) and _UNPOSTED.search(block):
                reading.add(Section(block), self.entries(blocks[at + 1 :]))
                break
            else:
                rest.append(block)
        titles = (block.summary if isinstance(block, Section) else block for block in rest)
        if reading.findings or any(_SUMMARY.search(prose.undecorated(t)[:80]) for t in titles if isinstance(t, str)):
            return self.with_unknown(reading, rest)
        return super().body(rest)
