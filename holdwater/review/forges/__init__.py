"""Where a review comes from and where its replies go: GitHub, or saved files."""

import math
from collections.abc import Sequence
from typing import Protocol

from holdwater.core.errors import RemoteFailed
from holdwater.review.model.pull_request import Check, PullRequest, Thread


class Doubt(RemoteFailed):
    """A write may or may not have been applied. Read before writing again."""


class RateLimited(RemoteFailed):
    """For longer than we wait."""

    def __init__(self, seconds: float) -> None:
        again = "Wait, then run the same command again; nothing is posted twice."
        super().__init__(f"GitHub's rate limit lasts another {math.ceil(seconds / 60)} min.", again)
        self.seconds = seconds


class Refused(RemoteFailed):
    """GitHub, or something on the way, gave a definite no."""

    def __init__(self, status: int, message: str, fix: str) -> None:
        super().__init__(message, fix)
        self.status = status


class Forge(Protocol):
    def read(self) -> PullRequest:
        """The whole review as it is now. `head.sha` is empty where the forge cannot know it."""

    def post(self, body: str, thread: int | None) -> str:
        """Reply in the thread with this root, or else in the conversation. One try only. Returns the reply's URL."""

    def resolve(self, thread: Thread) -> None: ...

    def rerun(self, checks: Sequence[Check]) -> None:
        """Run one check again, or the failed jobs of one Actions run. One try only."""

    def request_review(self, login: str) -> None: ...
