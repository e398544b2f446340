"""Reads a review through GraphQL, which alone knows what is resolved or minimised."""

from typing import Any

from holdwater.core.errors import BadInput, RemoteFailed
from holdwater.core.text import one_line
from holdwater.core.values import Limits
from holdwater.review.forges import rest
from holdwater.review.forges import saved_shapes as shapes
from holdwater.review.forges.client import Client, Refused, errors_in
from holdwater.review.model.pull_request import Head, Message, PullRequest, Thread

_MORE = "pageInfo { hasNextPage endCursor }"
_MESSAGE = """fullDatabaseId body url isMinimized authorAssociation
  author { __typename login ... on User { databaseId } ... on Bot { databaseId } }"""
_REPLIES = f"{_MORE} nodes {{ {_MESSAGE} state diffHunk commit {{ oid }} originalCommit {{ oid }} }}"

# The three lists turn their pages together, so the longest alone sets the number of requests.
REVIEW = f"""
query Review($owner: String!, $name: String!, $number: Int!, $first: Boolean!,
    $reviewThreads: Boolean!, $reviews: Boolean!, $comments: Boolean!,
    $reviewThreadsAfter: String, $reviewsAfter: String, $commentsAfter: String) {{
  viewer {{ login }}
  repository(owner: $owner, name: $name) {{
    nameWithOwner
    pullRequest(number: $number) {{
      state headRefName headRefOid author {{ login }} headRepository {{ nameWithOwner }}
      commits(last: 1) @include(if: $first) {{ nodes {{ commit {{ statusCheckRollup {{ state contexts(first: 100) {{
        nodes {{ ... on CheckRun {{ name conclusion }} ... on StatusContext {{ context state }} }}
      }} }} }} }} }}
      reviewThreads(first: 100, after: $reviewThreadsAfter) @include(if: $reviewThreads) {{
        {_MORE}
        nodes {{
          id path line startLine originalLine originalStartLine isOutdated isResolved diffSide startDiffSide
          subjectType comments(first: 100) {{ {_REPLIES} }}
        }}
      }}
      reviews(first: 100, after: $reviewsAfter) @include(if: $reviews) {{
        {_MORE} nodes {{ {_MESSAGE} state commit {{ oid }} }}
      }}
      comments(first: 100, after: $commentsAfter) @include(if: $comments) {{ {_MORE} nodes {{ {_MESSAGE} }} }}
    }}
  }}
}}"""
THREAD = f"""
query Thread($id: ID!, $after: String) {{
  node(id: $id) {{ ... on PullRequestReviewThread {{ comments(first: 100, after: $after) {{ {_REPLIES} }} }} }}
}}"""
RESOLVE = "mutation Resolve($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }"

_LISTS = ("reviewThreads", "reviews", "comments")


class Budget:
    """Counts comments as they arrive, so that an oversize review is refused before it is all downloaded."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._comments = self._size = 0

    def spend(self, raw: dict[str, Any]) -> dict[str, Any]:
        self._comments += bool(raw.get("body"))  # each reply also makes an empty review
        self._size += len(raw.get("body") or "")
        if self._comments > self._limits.review_comments or self._size > self._limits.review_bytes:
            raise BadInput.worded("review_too_large", self._limits)
        return raw


def read(client: Client, repo: str, number: int, limits: Limits) -> PullRequest:
    owner, name = repo.split("/")
    variables = {"owner": owner, "name": name, "number": number, "first": True} | dict.fromkeys(_LISTS, True)
    budget = Budget(limits)
    threads: list[Thread] = []
    messages: dict[str, list[Message]] = {"reviews": [], "comments": []}
    first = None
    while wanted := [key for key in _LISTS if variables[key]]:
        data = data_of(client.query(REVIEW, variables))
        first, variables["first"] = first or data, False
        for key in wanted:
            page = data["repository"]["pullRequest"][key]
            variables[key], variables[f"{key}After"] = page["pageInfo"]["hasNextPage"], page["pageInfo"]["endCursor"]
            if key in messages:
                messages[key] += [rest.message(shapes.comment(budget.spend(node))) for node in page["nodes"]]
            else:
                threads += [_thread(client, node, budget) for node in page["nodes"] if node["comments"]["nodes"]]
    assert first
    pull = first["repository"]["pullRequest"]
    fork = pull["headRepository"] or {}
    return PullRequest(
        repo=first["repository"]["nameWithOwner"],
        number=number,
        author=rest.author({"user": pull["author"]}).login,
        viewer=first["viewer"]["login"].removesuffix("[bot]"),
        threads=tuple(threads),
        reviews=tuple(messages["reviews"]),
        conversation=tuple(messages["comments"]),
        state=pull["state"].lower(),
        head=Head(pull["headRefName"], pull["headRefOid"], fork.get("nameWithOwner", "")),
        failing_checks=_failing_checks(pull),
    )


def data_of(answer: Any) -> Any:
    """Errors come with HTTP 200, even beside data. Only the checks, which many tokens may not read, can be spared."""
    errors = [error for error in errors_in(answer) if "commits" not in (error.get("path") or ())]
    if any(e.get("type") == "NOT_FOUND" and len(e.get("path") or ()) <= 2 for e in errors):
        raise Refused(404, "GitHub does not find it.", "Fetch again.")
    if errors or not isinstance(answer, dict) or not answer.get("data"):
        said = one_line(str(errors[0].get("message")), 200) if errors else "no data"
        raise RemoteFailed(f"GitHub's GraphQL API reported an error: {said}", "Run the same command again.")
    return answer["data"]


def _thread(client: Client, node: dict[str, Any], budget: Budget) -> Thread:
    page = node["comments"]
    comments = list(map(budget.spend, page["nodes"]))
    while page["pageInfo"]["hasNextPage"]:
        answer = client.query(THREAD, {"id": node["id"], "after": page["pageInfo"]["endCursor"]})
        page = data_of(answer)["node"]["comments"]
        comments += map(budget.spend, page["nodes"])
    return rest.thread(shapes.in_thread(node, comments), node)


def _failing_checks(pull: dict[str, Any]) -> tuple[str, ...]:
    newest = next(iter(rest.part(pull.get("commits")).get("nodes") or ()), None)
    rollup = (newest and newest["commit"]["statusCheckRollup"]) or {}
    named = shapes.failing(rest.part(rollup.get("contexts")).get("nodes"))
    return ("(name not given)",) if rollup.get("state") in shapes.FAILED and not named else named
