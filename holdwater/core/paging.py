"""Splits markdown into pages that an agent's shell will not cut."""

import re
from collections.abc import Iterator

_LONGEST_FENCE = 200


def pages(text: str, size: int) -> list[str]:
    """Pages of at most `size` characters. They break before a heading where they can, and keep fenced text fenced."""
    if len(text) <= size:
        return [text]
    done: list[str] = []
    page: list[str] = []
    length = heading = 0
    for line, fence in _lines(text, size // 4):
        if not fence and line.startswith("#"):
            heading = len(page)
        while length + len(line) + len(fence) + 1 > size:
            if heading:
                done.append("".join(page[:heading]))
                page, heading = page[heading:], 0
            else:
                done.append("".join(page) + fence)
                page = [fence + "\n"] if fence else []
            length = sum(map(len, page))
        page.append(line)
        length += len(line)
    return [page.strip("\n") for page in [*done, "".join(page)] if page.strip()]


def _lines(text: str, longest: int) -> Iterator[tuple[str, str]]:
    """Each line, wrapped if it is overlong, with the fence that is open before it."""
    fence = ""
    for line in text.split("\n"):
        for start in range(0, len(line) or 1, longest):
            yield line[start : start + longest] + "\n", fence
        if fence and line.startswith(fence) and not line.strip("`"):
            fence = ""
        elif not fence and (opening := re.match(r"(`{3,})[^`]*$", line)):
            fence = opening[1][: min(_LONGEST_FENCE, longest)]
