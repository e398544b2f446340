"""CodeRabbit nests findings in a review's body: a section for each kind, in it one for each file or each finding."""

import re

from holdwater.review.findings import prose
from holdwater.review.findings.markdown import Block, Code, Section, parse, walk
from holdwater.review.findings.reader import LINES, Place, Point, Reader, Reading, count, filled, name, opening

_KIND = re.compile(r"\b(?!additional)(\w{1,20}) comments\W{1,9}\d|comments failed to post", re.IGNORECASE)
_KNOWN_KINDS = ("nitpick", "range", "duplicate", "critical", "major", "minor", "trivial", "other", "")
_FILE = re.compile(r"(?P<path>.{1,500}?)(?:-\d{1,9}-\d{1,9})? \(\d+\)$")
_TAG = r"(?:_[^_|]{1,50}_|\*\*[^*|]{1,50}\*\*)"
_TAGS = re.compile(rf"{_TAG}(?: [|·] {_TAG}){{1,5}}$|_[^\w\x00-\x7f][^_|]{{1,50}}_$")
_ADDRESSED = r"\W{0,4}(?:Addressed in commits? \w|Confirmed as addressed)"
# It edits one comment to hold its walkthrough, its status and sometimes its nitpicks.
_WALKTHROUGH = re.compile(r"auto-generated comment: [\w ]{1,30} by coderabbit|<!-- walkthrough_start|## Walkthrough")


class CodeRabbit(Reader):
    logins = ("coderabbitai",)
    boilerplate = re.compile(
        r"^(?:<\w{1,8}>)?[^A-Za-z]{0,12}(?:analysis chain|tools$|learnings|(?:recent )?review (?:details|info|status)"
        r"|additional (?:comments|context)|commits$|files (?:selected|skipped|ignored|with no)|run configuration"
        r"|autofix|supported by static|code graph|walkthrough|pre-merge|finishing touches|tips$|share$)",
        re.IGNORECASE,
    )
    filler = re.compile(
        rf"{_TAGS.pattern}|{_ADDRESSED}|\W{{0,4}}Committable suggestion|> \W{{0,8}}IMPORTANT|> Carefully review the"
        r"|\W{0,2}Actionable comments|Some comments are outside the diff|Due to the large number of review comments"
        r"|For best results, initiate|Inline review comments failed to post|_Sources?: |- \[[ x]\] |-->$"
    )
    heading = re.compile(rf"(?:Line range hint )?(?:`|(?=[\d-]+: [_*])){LINES}`?:(?: (?P<rest>.*))?$")
    fixed = re.compile(rf"(?m)^{_ADDRESSED}|<!-- <review_comment_(?:addressed|withdrawn)> -->")
    posted = re.compile(r"Actionable comments posted: (\d{1,6})")

    def comment(self, blocks: list[Block], place: Place = Place()) -> Point:  # noqa: B008 (immutable)
        committable = any(isinstance(block, Code) and block.language == "suggestion" for block in walk(blocks))
        finding = super().comment([block for block in blocks if not (committable and _is_diff(block))], place)
        if prose.without_code(finding.text).strip():
            return finding
        # When its scripts settle nothing, the finding is the first words of the analysis.
        chain = next((b for b in blocks if isinstance(b, Section) and "Analysis chain" in b.summary), Section())
        analysis = self.text(chain.blocks).split("Script executed:")[0].rstrip("🏁 \n")
        return finding._replace(text=f"{analysis}\n{finding.text}".strip("\n"))

    def severity(self, lines: list[str]) -> str | None:
        plain = (prose.undecorated(line).strip() for line in lines)
        tags = " ".join(line if _TAGS.match(line) else line.rpartition(" · ")[0][:16] for line in plain).lower()
        rated = [word for word in ("critical", "major", "minor", "trivial", "nitpick") if word in tags]
        return prose.SEVERITY[rated[0]] if rated else super().severity(lines)

    def read(self, body: str) -> Reading:
        reading = Reading()
        rest = self._take_kinds(parse(body), reading)
        if _WALKTHROUGH.search(body):
            return reading
        if not reading.findings and not self.posted.search(body):
            return self.body(rest)
        if (loose := self.comment([block for block in rest if not isinstance(block, Section)])).text:
            reading.findings.append(loose)
            reading.doubts.append("there is text outside the known sections, which is listed whole")
        return self.with_unknown(reading, rest)

    def _take_kinds(self, blocks: list[Block], reading: Reading) -> list[Block]:
        """Reads each section of findings, even one inside the walkthrough, and returns the other blocks."""
        rest: list[Block] = []
        for block in self._gathered(blocks):
            if not isinstance(block, Section):
                rest.append(block)
            elif (kind := _KIND.search(block.summary)) and count(block) is not None:
                word = (kind[1] or "").lower()
                findings = self._files(self._take_kinds(block.blocks, reading))
                reading.add(block, [f._replace(severity=f.severity or prose.SEVERITY.get(word)) for f in findings])
                if word not in _KNOWN_KINDS:
                    reading.doubts.append(f"the section {name(block)} is unknown, so all of it is listed")
            else:
                rest.append(Section(block.summary, self._take_kinds(block.blocks, reading)))
        return rest

    def _gathered(self, blocks: list[Block]) -> list[Block]:
        """A kind may be only a bold line, with its findings' sections after it. This makes a section of that."""
        gathered: list[Block] = []
        kind: Section | None = None
        for block in blocks:
            if isinstance(block, str) and block.startswith(("**", "#")) and _KIND.search(block[:80]):
                gathered.append(kind := Section(block))
                if count(kind) is None:
                    gathered[-1], kind = block, None
            elif kind and isinstance(block, Section) and not _KIND.search(block.summary[:40]):
                kind.blocks.append(block)
            else:
                gathered.append(block)
                kind = kind if isinstance(block, str) and not self.text([block]) else None
        return gathered

    def _files(self, blocks: list[Block], path: str | None = None) -> list[Point]:
        """A missing `</details>` puts one file's section inside another's."""
        findings: list[Point] = []
        own: list[Block] = []
        for block in blocks:
            if isinstance(block, Section) and not self.is_boilerplate(block) and (file := _FILE.match(block.summary)):
                findings += self._files(block.blocks, file["path"])
            elif isinstance(block, Section) and " · " in block.summary and _has_title(block):
                own.append(Section("", block.blocks))
            else:
                own.append(block)
        return self.entries(own, path) + findings


def _has_title(section: Section) -> bool:
    """Then the summary only repeats the place, the tags and the title."""
    lines = opening(section.blocks)
    return len(lines) == 3 and lines[0].startswith("`") and lines[2].startswith("**")


def _is_diff(block: Block) -> bool:
    """A proposed fix that is only a diff, which a committable suggestion repeats."""
    parts = list(filled(block.blocks)) if isinstance(block, Section) else [block]
    return len(parts) == 1 and isinstance(parts[0], Code) and parts[0].language == "diff"
