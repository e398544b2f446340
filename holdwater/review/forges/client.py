"""Requests to GitHub. Reads are retried; a write is paced and sent once, since a failed one may have been applied."""

import json
import math
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import github

from holdwater.core import cli
from holdwater.core.errors import Gate, RemoteFailed
from holdwater.core.text import one_line
from holdwater.core.values import Pacing
from holdwater.review.forges import Doubt, RateLimited
from holdwater.review.forges.access import Access

_AGAIN = "Run the same command again; nothing is posted twice."
_PAGE = 100


class Refused(RemoteFailed):
    """GitHub, or something on the way, gave a definite no."""

    def __init__(self, status: int, message: str, fix: str) -> None:
        super().__init__(message, fix)
        self.status = status


class Client:
    def __init__(self, access: Access, pacing: Pacing) -> None:
        self._access, self._pacing = access, pacing
        self._requesters: dict[str, github.Requester.Requester] = {}
        self._next_write = 0.0
        self._has_next = False

    def get(self, route: str, **parameters: object) -> Any:
        return self._read("GET", self._access.rest + route, parameters, None)

    def each(self, route: str) -> Iterator[dict[str, Any]]:
        """Every member of a list. Pages are counted, so a Link header cannot lead the token elsewhere."""
        page, more = 1, True
        while more:
            members = self.get(route, per_page=_PAGE, page=page)
            if not isinstance(members, list):
                raise RemoteFailed(f"GitHub's answer for {route} is not a list.", _AGAIN)
            yield from members
            page, more = page + 1, bool(members) and (self._has_next or len(members) >= _PAGE)

    def query(self, document: str, variables: dict[str, object]) -> Any:
        return self._read("POST", self._access.graphql, None, {"query": document, "variables": variables})

    def post(self, route: str, body: str) -> Any:
        return self._write(self._access.rest + route, {"body": body})

    def mutate(self, document: str, variables: dict[str, object]) -> Any:
        return self._write(self._access.graphql, {"query": document, "variables": variables})

    def _read(self, verb: str, url: str, parameters: dict[str, Any] | None, payload: object) -> Any:
        for tried in range(self._pacing.tries - 1):
            try:
                return self._send(verb, url, parameters, payload)
            except Doubt:
                time.sleep(self._pacing.first_retry * 2**tried)
        return self._send(verb, url, parameters, payload)

    def _write(self, url: str, payload: object) -> Any:
        time.sleep(max(0.0, self._next_write - time.monotonic()))
        try:
            return self._send("POST", url, None, payload)
        finally:
            self._next_write = time.monotonic() + self._pacing.between_writes

    def _send(self, verb: str, url: str, parameters: dict[str, Any] | None, payload: object) -> Any:
        parts = urlsplit(url)
        try:
            requester = self._requester(f"{parts.scheme}://{parts.netloc}")
            status, headers, text = requester.requestJson(verb, parts.path, parameters, None, payload)
        except OSError as error:  # every error of `requests` is one
            raise Doubt(f"No answer from {parts.netloc} ({type(error).__name__}).", _AGAIN) from None
        except (RuntimeError, AssertionError):  # how PyGithub declines a redirect to another host
            raise Refused(301, f"{parts.netloc} redirects elsewhere.", "Set GITHUB_API_URL to the API.") from None
        self._has_next = 'rel="next"' in headers.get("link", "")
        try:
            answer = json.loads(text)
        except ValueError:
            answer = None
        if (wait := _rate_limit(status, headers, answer)) is not None:
            self._wait_out(wait)
        if status >= 500 or (status < 300 and answer is None):
            raise Doubt(f"{parts.netloc} gave no usable answer (HTTP {status}).", _AGAIN)
        if status >= 300:
            raise _refusal(status, answer)
        return answer

    def _requester(self, origin: str) -> github.Requester.Requester:
        if origin not in self._requesters:
            self._requesters[origin] = github.Github(
                base_url=origin,
                auth=github.Auth.Token(self._access.token),
                user_agent="holdwater",
                timeout=30,
                retry=None,  # the default repeats a POST, and so a reply
                seconds_between_requests=None,
                seconds_between_writes=None,  # the default would also slow GraphQL reads
            ).requester
        return self._requesters[origin]

    def _wait_out(self, seconds: int) -> None:
        if seconds > self._pacing.longest_wait:
            raise RateLimited(f"GitHub's rate limit lasts another {math.ceil(seconds / 60)} min.", f"Wait. {_AGAIN}")
        cli.progress(f"GitHub's rate limit: waiting {seconds} s.")
        time.sleep(seconds)
        raise Doubt("GitHub's rate limit keeps coming back.", f"Wait a few minutes. {_AGAIN}")


def errors_in(answer: Any) -> list[dict[str, Any]]:
    errors = answer.get("errors") if isinstance(answer, dict) else None
    return [error if isinstance(error, dict) else {"message": error} for error in errors or ()]


def _said(answer: Any) -> str:
    parts = [answer, *errors_in(answer)] if isinstance(answer, dict) else []
    return one_line("; ".join(str(part["message"]) for part in parts if part.get("message")), 300)


def _rate_limit(status: int, headers: dict[str, Any], answer: Any) -> int | None:
    """The seconds to wait, if this answer is a rate limit."""
    after, reset = str(headers.get("retry-after", "")), str(headers.get("x-ratelimit-reset", ""))
    spent = headers.get("x-ratelimit-remaining") == "0"
    named = any(e.get("code") == "abuse" or str(e.get("type")).startswith("RATE_LIMIT") for e in errors_in(answer))
    if not (named or status == 429 or (status == 403 and (after or spent or "rate limit" in _said(answer).lower()))):
        return None
    if after.isdecimal():
        return int(after)
    return max(1, math.ceil(int(reset) - time.time())) if spent and reset.isdecimal() else 60


def _refusal(status: int, answer: Any) -> Exception:
    if status == 422 and "pending review" in _said(answer):
        return Gate.worded("pending_review")
    if status == 401:
        return Refused(status, "GitHub rejected the token (HTTP 401).", "Set a valid GH_TOKEN, or run `gh auth login`.")
    moved = "The repository has moved: fetch again."
    fix = moved if status < 400 else "Check that the token may read and write this repository's pull requests."
    return Refused(status, f"GitHub refused (HTTP {status}): {_said(answer) or 'no reason given'}.", fix)
