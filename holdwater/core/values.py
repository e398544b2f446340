"""The types of the values in config.py. Named tuples, since importing dataclasses would slow every `--help`."""

from typing import NamedTuple


class Routes(NamedTuple):
    pulls: str
    pull: str
    repository: str
    viewer: str
    review_comments: str
    reviews: str
    thread_reply: str
    conversation: str


class CommitFormat(NamedTuple):
    prefix: str
    co_author_trailer: str
    comment_trailer: str
    item_trailer: str
    agent: str


class Defaults(NamedTuple):
    resolve_threads: str
    timeout: float
    budget: float
    lessons_shown: int


class Pacing(NamedTuple):
    between_writes: float
    longest_wait: float
    tries: int
    first_retry: float
    after_doubt: float


class Limits(NamedTuple):
    page: int
    failure_page: int
    yaml_bytes: int
    yaml_depth: int
    review_bytes: int
    review_comments: int
    notes_bytes: int
    notes_entries: int
    output_bytes: int


class Api(NamedTuple):
    """What a forge needs of them."""

    routes: Routes
    pacing: Pacing
    limits: Limits
