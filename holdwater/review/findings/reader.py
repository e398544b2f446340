"""The general reader, for any bot. A bot with a format of its own overrides the patterns below, or `body`."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from holdwater.core import text
from holdwater.review.findings import prose, remarks
from holdwater.review.findings.markdown import Block, Code, Section, parse, walk

NEVER = re.compile(r"(?!)")
LINES = r"L?(?P<start>\d{1,9})(?: ?[-–:] ?L?(?P<end>\d{1,9}))?"
_PLACE = re.compile(rf"`(?P<path>[^`:#]{{1,300}})[:#]{LINES}`")
_FIX_LABEL = re.compile(r"propos|suggest|fix|patch|refactor", re.IGNORECASE)
_BLANK = re.compile(r"\s*(?:</?(?:blockquote|dl|dd|br|p) ?/?>\s*)*")
_COUNT = re.compile(r"\((\d{1,6})\)\W*$")
_PROMPT = re.compile(r"prompts? (?:for|to) .{0,40}\b(?:ai|agents?|llms?)\b|\b(?:ai|agent) prompt|with ai\b", re.I)
_FOOTER = re.compile(
    r"[-*_ ]{3,}$|\[![A-Z]+\]$|<su[bp]>.*</su[bp]>$|\W{0,4}(?:was this (?:\w+ )?helpful|useful)\? react", re.I
)


class Place(NamedTuple):
    path: str | None = None
    start_line: int | None = None
    line: int | None = None


class Point(NamedTuple):
    """`suggestions` has an entry for each suggested change: its lines, or None if it cannot be applied as it is."""

    text: str
    severity: str | None = None
    suggestions: tuple[str | None, ...] = ()
    place: Place = Place()


@dataclass(slots=True)
class Reading:
    """`doubts` say where the format was not fully understood; the text in question is among the findings."""

    findings: list[Point] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def add(self, section: Section, findings: list[Point]) -> None:
        """The findings of a section, whose summary may announce how many there are."""
        self.findings += findings
        if (count(section) or 0) > len(findings):
            self.doubts.append(f"{name(section)} gave only {len(findings)}, so an item may hold several findings")


class Reader:
    logins: tuple[str, ...] = ()  # in lower case, without "[bot]"
    boilerplate = NEVER  # searched in the summary of a section that holds no finding
    filler = NEVER  # matches a line that is no part of a finding
    notice = NEVER  # searched in the opening words of a body that has no finding
    heading = NEVER  # matches the line that opens a finding in a list; may have the groups path, start, end and rest
    fixed = NEVER  # searched in a comment by which the bot closes its own thread
    posted = NEVER  # searched in a review; its group is the number of threads that the review opened
    withheld = NEVER  # the same, for findings that are only on the bot's own site

    def comment(self, blocks: list[Block], place: Place = Place()) -> Point:  # noqa: B008 (immutable)
        """The blocks as one finding."""
        return Point(self.text(blocks), self.severity(opening(blocks)), suggestions(blocks), place)

    def read(self, body: str) -> Reading:
        """The findings in a review's body or a conversation comment."""
        return self.body(parse(body))

    def body(self, blocks: list[Block]) -> Reading:
        """One finding with all that is said, unless it is only a notice."""
        whole = self.comment(blocks)
        if not re.search(r"\w", whole.text) or self.notice.search(whole.text[:300]) or remarks.is_notice(whole.text):
            return Reading()
        return Reading([whole])

    def severity(self, lines: list[str]) -> str | None:
        return prose.severity(lines)

    def is_boilerplate(self, section: Section) -> bool:
        return bool(self.boilerplate.search(section.summary) or _PROMPT.search(section.summary))

    def text(self, blocks: list[Block]) -> str:
        return text.visible(textwrap.dedent("\n".join(self._lines(blocks)))).strip("\n")

    def _lines(self, blocks: list[Block]) -> Iterator[str]:
        for block in blocks:
            if isinstance(block, Code):
                yield from block.lines
            elif isinstance(block, Section):
                if not self.is_boilerplate(block):
                    yield from self._lines(block.blocks if _is_code(block) else [block.summary, *block.blocks])
            elif not _FOOTER.match(block.strip()):
                line = prose.undecorated(block).rstrip()
                if line.strip(" >") and not self.filler.match(line.lstrip()):
                    yield line

    def entries(self, blocks: list[Block], path: str | None = None) -> list[Point]:
        """A list of findings, each under a `heading` or in a section of its own. No text in it is passed over."""
        parts: list[tuple[Place, list[Block]]] = [(Place(path), [])]
        headed = False
        for block in blocks:
            if isinstance(block, str) and (found := self.heading.match(text.visible(block).rstrip())):
                parts.append((place_of(found, path), [found.groupdict().get("rest") or ""]))
                headed = True
            elif isinstance(block, Section) and not headed and not self.is_boilerplate(block):
                inner = [line for line in block.blocks if not (isinstance(line, str) and _place_line(line))]
                parts += [(place_in(block, path), [block.summary, *inner]), (Place(path), [])]
            else:
                parts[-1][1].append(block)
        return [finding for place, part in parts if (finding := self.comment(part, place)).text]

    def with_unknown(self, reading: Reading, blocks: list[Block]) -> Reading:
        """Adds each of these sections that is not known to be boilerplate, whole."""
        for block in blocks:
            if isinstance(block, Section) and (finding := self.comment([block], place_in(block))).text:
                reading.findings.append(finding)
                reading.doubts.append(f"the section {name(block)} is unknown, so it is listed whole")
        return reading


def name(section: Section) -> str:
    return text.code_span(text.one_line(prose.undecorated(section.summary).replace("**", ""), 80))


def _is_code(section: Section) -> bool:
    """Only code, under a short label such as "Proposed fix"."""
    kinds = {type(block) for block in filled(section.blocks)}
    return kinds == {Code} and len(section.summary) < 30 and bool(_FIX_LABEL.search(section.summary))


def _place_line(line: str) -> bool:
    return bool(_PLACE.fullmatch(text.visible(line).strip()))


def count(section: Section) -> int | None:
    found = _COUNT.search(prose.undecorated(section.summary)[-40:])
    return int(found[1]) if found else None


def filled(blocks: list[Block]) -> Iterator[Block]:
    """Without the lines that are blank, or only layout."""
    return (block for block in blocks if not (isinstance(block, str) and _BLANK.fullmatch(block)))


def opening(blocks: list[Block]) -> list[str]:
    """The first lines of prose, where a rating stands."""
    return list(islice((line for line in filled(blocks) if isinstance(line, str)), 3))


def place_of(found: re.Match[str], path: str | None = None) -> Place:
    groups = found.groupdict()
    start, end = (int(groups[key]) if groups.get(key) else None for key in ("start", "end"))
    return Place(groups.get("path") or path, start if start and end and start < end else None, end or start)


def place_in(section: Section, path: str | None = None) -> Place:
    """The `path:line` with which a section opens."""
    for line in (*filter(_place_line, opening(section.blocks)[:1]), section.summary):
        if found := _PLACE.search(text.visible(prose.undecorated(line))[-400:]):
            return place_of(found)
    return Place(path)


def suggestions(blocks: list[Block]) -> tuple[str | None, ...]:
    """One with invisible characters would apply other code than was shown; a deep indent makes it an example."""
    found = []
    for code in walk(blocks):
        if isinstance(code, Code) and code.language.startswith("suggestion"):
            content = "\n".join(code.content)
            exact = code.whole and code.language == "suggestion" and not code.lines[0].startswith(("    ", "\t"))
            found.append(content if exact and text.visible(content) == content else None)
    return tuple(found)
