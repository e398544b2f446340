"""What stands against the newest commit, apart from findings."""

from collections.abc import Iterator

from holdwater.core import text
from holdwater.review.model import markers
from holdwater.review.model.pull_request import PullRequest

_MOST_NAMED = 5  # in a warning


def _about_the_head(pr: PullRequest) -> Iterator[str]:
    if pr.failing_checks:
        yield f"Failing checks: {_some(list(pr.failing_checks))}."
    reviews = [m for m in pr.reviews if m.commit and not m.pending and not markers.is_ours(m, pr)]
    if pr.head.sha:
        # A bot that finds nothing new may only note the commit in its summary.
        current = {
            m.author.login for m in (*reviews, *pr.conversation) if pr.head.sha in m.commit or pr.head.sha in m.body
        }
        if behind := list(dict.fromkeys(m.author.login for m in reviews if m.author.login not in current)):
            yield f"Not yet reviewed at the newest commit ({pr.head.sha[:7]}) by {_some(behind)}: more may come."


def _some(names: list[str]) -> str:
    return text.first_few([text.plain_markdown(name[:80]) for name in names], _MOST_NAMED)
