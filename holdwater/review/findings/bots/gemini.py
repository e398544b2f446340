"""Gemini's findings are in threads. Its summary repeats them, but for those below the repository's threshold."""

import re

from holdwater.review.findings.markdown import Block
from holdwater.review.findings.reader import Reader, Reading

_SUMMARY = re.compile(r"#+ (?:Code Review|Summary of Changes)|Hello @\S+, I'm Gemini", re.IGNORECASE)
_UNPOSTED = re.compile(r"not (?:\w+ ){0,2}(?:commented|added|posted)|review settings", re.IGNORECASE)


class Gemini(Reader):
    logins = ("gemini-code-assist",)
    boilerplate = re.compile(r"using gemini code assist|changelog|highlights|activity|ignored files|new feature", re.I)

    def body(self, blocks: list[Block]) -> Reading:
        if not _SUMMARY.search(self.text(blocks)[:300]):
            return super().body(blocks)
        bullets = [line for line in blocks if isinstance(line, str) and line.startswith(("* ", "- "))]
        unposted = [self.comment([line[2:]]) for line in bullets if _UNPOSTED.search(line)]
        return self.with_unknown(Reading(unposted), blocks)
