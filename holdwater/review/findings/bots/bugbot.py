"""Cursor's Bugbot writes in threads. Its earlier reviews hold a section for each bug."""

import re

from holdwater.review.findings.markdown import Block, Section, walk
from holdwater.review.findings.reader import LINES, Reader, Reading, place_of

_LOCATION = re.compile(rf"(?:`|<code>)(?P<path>[^`<>#]{{1,300}})#{LINES}")


class Bugbot(Reader):
    logins = ("cursor", "cursor-com")
    boilerplate = re.compile(r"verification test", re.IGNORECASE)
    filler = re.compile(
        r"\*\*\w+ Severity\*\*$|\[?Fix in (?:Cursor|Web)|\W{0,2}Was this report helpful"
        r"|Comment `(?:@?cursor review|bugbot)"
    )
    notice = re.compile(
        r"^\W{0,8}(?:(?:Cursor )?Bugbot (?:has reviewed|reviewed|free trial|autofix|is |couldn)|Cursor Agent can help"
        r"|PR Summary|This PR is being reviewed by|You have run out of)",
        re.IGNORECASE,
    )
    posted = re.compile(r"found (\d{1,6}) potential issue")

    def body(self, blocks: list[Block]) -> Reading:
        bugs: list[list[Block]] = []
        for block in blocks:
            if isinstance(block, Section) and "Bug: " in block.summary[:16]:
                bugs.append([block.summary, *block.blocks])
            elif isinstance(block, str) and block.startswith("### Bug: "):
                bugs.append([block])
            elif bugs:
                bugs[-1].append(block)
        findings = []
        for bug in bugs:
            lines = (block.summary if isinstance(block, Section) else block for block in walk(bug))
            found = next(filter(None, (_LOCATION.search(line) for line in lines if isinstance(line, str))), None)
            findings.append(self.comment(bug, place_of(found)) if found else self.comment(bug))
        return Reading(findings) if findings else super().body(blocks)
