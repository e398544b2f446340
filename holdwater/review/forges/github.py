"""A pull request on GitHub: GraphQL to read, REST where that fails and to reply."""

import contextlib
from dataclasses import replace
from typing import Any

from holdwater.core.errors import BadInput, RemoteFailed
from holdwater.core.values import Limits, Routes
from holdwater.review.forges import RateLimited, graphql, rest
from holdwater.review.forges.client import Client, Refused
from holdwater.review.model.pull_request import PullRequest, Thread
from holdwater.review.model.records import Source


class NotFound(BadInput):
    """GitHub answers the same for what does not exist and for what the token may not see."""


class GitHub:
    def __init__(self, client: Client, source: Source, routes: Routes, limits: Limits) -> None:
        self._client, self._source, self._routes, self._limits = client, source, routes, limits

    def read(self) -> PullRequest:
        assert self._source.repo and self._source.number
        try:
            pr = graphql.read(self._client, self._source.repo, self._source.number, self._limits)
        except RateLimited:
            raise
        except RemoteFailed as failure:
            pr = self._read_by_rest(failure.message)
        except (KeyError, TypeError):
            pr = self._read_by_rest("GitHub's GraphQL answer had gaps.")
        self._source = self._source._replace(repo=pr.repo)  # a write to a renamed repository's old name is lost
        return pr

    def post(self, body: str, thread: int | None) -> str:
        route = self._route(self._routes.thread_reply if thread else self._routes.conversation, id=thread)
        return str(self._client.post(route, body).get("html_url", ""))

    def resolve(self, thread: Thread) -> None:
        if not thread.node_id:
            raise RemoteFailed("Only GraphQL can resolve a thread, and it is out of reach.", "Resolve it on GitHub.")
        graphql.data_of(self._client.mutate(graphql.RESOLVE, {"id": thread.node_id}))

    def _read_by_rest(self, why: str) -> PullRequest:
        try:
            pr = rest.pull_request(self._client.get(self._route(self._routes.pull)))
        except Refused as refusal:
            if refusal.status != 404:
                raise
            raise NotFound.worded("not_found", self._source.name) from None
        viewer = None
        with contextlib.suppress(Refused):  # the tokens of apps and of Actions may not ask
            viewer = self._client.get(self._routes.viewer)["login"]
        budget = graphql.Budget(self._limits)

        def listed(route: str) -> list[dict[str, Any]]:
            return [budget.spend(raw) for raw in self._client.each(self._route(route))]

        warning = f"Read through REST, where resolution is unknown: resolved threads may be listed. {why}"
        return replace(
            pr,
            viewer=viewer,
            threads=rest.threads(listed(self._routes.review_comments), (), {}),
            reviews=tuple(map(rest.message, listed(self._routes.reviews))),
            conversation=tuple(map(rest.message, listed(self._routes.conversation))),
            warnings=(*pr.warnings, warning),
        )

    def _route(self, route: str, **more: object) -> str:
        return route.format(repo=self._source.repo, number=self._source.number, **more)
