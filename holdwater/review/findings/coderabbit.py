"""CodeRabbit nests findings in a review's body: a section for each kind, in it one for each file."""

from __future__ import annotations

import re

from holdwater.review.findings import prose
from holdwater.review.findings.markdown import Block, Code, Section, walk
from holdwater.review.findings.reader import LINES, Finding, Place, Reader, Reading, count

_KIND = re.compile(
    r"\b(nitpick|outside diff range|duplicate|critical|major|minor|trivial|other) comments\b|comments failed to post",
    re.IGNORECASE,
)
_FILE = re.compile(r"(?P<path>.{1,500}?)(?:-\d{1,9}-\d{1,9})? \(\d+\)$")
_TAGS = re.compile(r"_[^_|]{1,60}_(?: \| _[^_|]{1,60}_){0,5}$")
_WALKTHROUGH = re.compile(r"walkthrough|rate limit exceeded|review (?:skipped|failed|limit)|reviews paused", re.I)


class CodeRabbit(Reader):
    logins = ("coderabbitai",)
    boilerplate = re.compile(
        r"^(?:<\w{1,8}>)?[^A-Za-z]{0,12}(?:analysis chain|tools$|learnings|(?:recent )?review (?:details|info|status)"
        r"|additional (?:comments|context)|commits$|files (?:selected|skipped|ignored|with no)|run configuration"
        r"|autofix|supported by static|code graph|walkthrough|pre-merge|finishing touches|tips$|share$)",
        re.IGNORECASE,
    )
    filler = re.compile(
        r"_[^\x00-\x7f][^_|]{1,60}_(?: \| _[^_|]{1,60}_){0,5}$|\W{0,4}(?:Addressed in commits? \w|Confirmed as addressed)"
        r"|\W{0,4}Committable suggestion|> \W{0,8}IMPORTANT|> Carefully review the code before|\W{0,2}Actionable comments"
        r"|Some comments are outside the diff|Due to the large number of review comments|For best results, initiate"
        r"|Inline review comments failed to post|_Sources?: "
    )
    heading = re.compile(rf"(?:Line range hint )?(?:`|(?=[\d-]+: [_*])){LINES}`?:(?: (?P<rest>.*))?$")
    fixed = re.compile(
        r"^\W{0,4}(?:Addressed in commits? \w|Confirmed as addressed)|<!-- <review_comment_(?:addressed|withdrawn)> -->",
        re.MULTILINE,
    )
    posted = re.compile(r"Actionable comments posted: (\d{1,6})")

    def comment(self, blocks: list[Block], place: Place = Place()) -> Finding:  # noqa: B008 (immutable)
        committable = any(isinstance(block, Code) and block.language == "suggestion" for block in walk(blocks))
        finding = super().comment([block for block in blocks if not (committable and _is_diff(block))], place)
        if prose.without_code(finding.text).strip():
            return finding
        # When its scripts settle nothing, the finding is the first words of the analysis.
        chain = next((b for b in blocks if isinstance(b, Section) and "Analysis chain" in b.summary), Section())
        analysis = self.text(chain.blocks).split("Script executed:")[0].rstrip("🏁 \n")
        return finding._replace(text=f"{analysis}\n{finding.text}".strip("\n"))

    def severity(self, lines: list[str]) -> str | None:
        tags = re.findall(r"\w+", lines[0].lower()) if lines and _TAGS.match(lines[0].strip()) else []
        rated = [word for word in ("critical", "major", "minor", "trivial", "nitpick") if word in tags]
        return prose.SEVERITY[rated[0]] if rated else super().severity(lines)

    def body(self, blocks: list[Block]) -> Reading:
        reading = Reading()
        rest = self._take_kinds(blocks, reading)
        summaries = [block.summary if isinstance(block, Section) else block for block in blocks[:12]]
        if any(isinstance(line, str) and len(line) < 60 and _WALKTHROUGH.search(line) for line in summaries):
            return reading
        if not reading.findings and not any(isinstance(b, str) and self.posted.search(b) for b in blocks):
            return super().body(rest)
        if (loose := self.comment([block for block in rest if not isinstance(block, Section)])).text:
            reading.findings.append(loose)
            reading.doubts.append("it has text outside the known sections, which is listed whole")
        return self.with_unknown(reading, rest)

    def _take_kinds(self, blocks: list[Block], reading: Reading) -> list[Block]:
        """Reads each section of findings, even one inside the walkthrough, and returns the other blocks."""
        rest: list[Block] = []
        for block in blocks:
            if not isinstance(block, Section):
                rest.append(block)
            elif (kind := _KIND.search(block.summary)) and count(block) is not None:
                findings = self._files(self._take_kinds(block.blocks, reading))
                level = prose.SEVERITY.get((kind[1] or "").lower())
                part = self.counted(block, [f._replace(severity=f.severity or level) for f in findings])
                reading.findings += part.findings
                reading.doubts += part.doubts
            else:
                rest.append(Section(block.summary, self._take_kinds(block.blocks, reading)))
        return rest

    def _files(self, blocks: list[Block], path: str | None = None) -> list[Finding]:
        """A missing `</details>` puts one file's section inside another's."""
        findings: list[Finding] = []
        own: list[Block] = []
        for block in blocks:
            if isinstance(block, Section) and not self.is_boilerplate(block) and (file := _FILE.match(block.summary)):
                findings += self._files(block.blocks, file["path"])
            else:
                own.append(block)
        return self.entries(own, path) + findings


def _is_diff(block: Block) -> bool:
    """A proposed fix that is only a diff, which a committable suggestion repeats."""
    parts = [part for part in block.blocks if part != ""] if isinstance(block, Section) else [block]
    return len(parts) == 1 and isinstance(parts[0], Code) and parts[0].language == "diff"
