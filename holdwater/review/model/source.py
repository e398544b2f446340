"""Where a review came from."""

from typing import NamedTuple


class Source(NamedTuple):
    """What it takes to read the same review again: a pull request on a host, or files."""

    host: str = ""
    repo: str | None = None
    number: int | None = None
    files: tuple[str, ...] = ()
    viewer: str | None = None

    @property
    def name(self) -> str:
        known = f"{self.repo or 'pull request '}#{self.number}"
        return known if self.number else "the saved review"
