"""Where a review comes from and where its replies go: GitHub, or saved files."""

from typing import Protocol

from holdwater.core.errors import RemoteFailed
from holdwater.review.model.pull_request import PullRequest, Thread


class Doubt(RemoteFailed):
    """A write may or may not have been applied. Read before writing again."""


class RateLimited(RemoteFailed):
    """For longer than we wait."""


class Forge(Protocol):
    def read(self) -> PullRequest:
        """The whole review as it is now. `head.sha` is empty where the forge cannot know it."""

    def post(self, body: str, thread: int | None) -> str:
        """Reply in the thread with this root, or else in the conversation. One try only. Returns the reply's URL."""

    def resolve(self, thread: Thread) -> None: ...
