"""Finds the pull request that the user means: by link, by number, or from the branch, forks too."""

import os
import re
from collections.abc import Iterator

from holdwater.core.errors import BadInput
from holdwater.core.git import Repo
from holdwater.core.values import Api, Routes
from holdwater.review.checkout import remotes
from holdwater.review.checkout.remotes import Checkout, Place
from holdwater.review.forges import access
from holdwater.review.forges.client import Client, Refused
from holdwater.review.forges.github import GitHub, NotFound
from holdwater.review.model.pull_request import PullRequest
from holdwater.review.model.records import Source

_NAME = r"(?!\.+/)[\w.-]+/(?!\.+(?:/|$))[\w.-]+?"


def pull_request(repo: Repo | None, pr: str | None, name: str | None, api: Api) -> tuple[Source, PullRequest]:
    checkout = remotes.read(repo) if repo else Checkout(None, "", None, ())
    linked, number = _parse_pr(pr) if pr else (None, checkout.number)
    places = [linked] if linked else _places(checkout, name or os.environ.get("GH_REPO"), repo)
    if not number and not checkout.branch:
        raise BadInput.worded("no_branch", repo)
    host = places[0].host
    client = Client(access.to(host), api.pacing)
    missing = None
    for base in _with_parents(client, api.routes, [place.repo for place in places if place.host == host], bool(linked)):
        source = Source(host, base, number or _number_for_branch(client, api.routes, base, checkout))
        try:
            if source.number:
                found = GitHub(client, source, api.routes, api.limits).read()
                return source._replace(repo=found.repo), found
        except NotFound as error:
            missing = missing or error
    raise missing or BadInput.worded("no_pull_request", checkout.branch, places[0].repo)


def _parse_pr(pr: str) -> tuple[Place | None, int]:
    link = rf"(?:https?://)?(?:www\.)?([\w.:-]+)/({_NAME})/pull/|({_NAME})#|#?"
    found = re.fullmatch(rf"(?:{link})([1-9][0-9]{{0,8}})(?:[/?#].*)?", pr.strip())
    if not found:
        raise BadInput(f"--pr {pr} is neither a number nor a pull request's URL.", "Give one such as --pr 42.")
    name = found[2] or found[3]
    return Place((found[1] or access.default_host()).lower(), name) if name else None, int(found[4])


def _places(checkout: Checkout, name: str | None, repo: Repo | None) -> list[Place]:
    """A fork's pull requests live upstream, so that remote is asked first."""
    ordered = sorted(checkout.remotes, key=lambda remote: remote.name != "upstream")
    places = [remote.place for remote in ordered if remote.place]
    places.sort(key=lambda place: place.host != access.default_host())
    if name:
        found = re.fullmatch(rf"(?:(?:https?://)?([\w.:-]+)/)?({_NAME})(?:\.git)?/?", name.strip())
        if not found:
            raise BadInput(f"--repo {name} is not a repository's name.", "Give it as OWNER/NAME.")
        known = next((place.host for place in places if place.repo.lower() == found[2].lower()), None)
        return [Place((found[1] or known or access.default_host()).lower(), found[2])]
    if not places:
        raise BadInput.worded("no_place", repo)
    return places


def _with_parents(client: Client, routes: Routes, names: list[str], exact: bool) -> Iterator[str]:
    """The repositories, and then, asked for only if needed, what they are called today and were forked from."""
    names = list(dict.fromkeys(names))
    yield from names
    for name in () if exact else names:
        try:
            found = client.get(routes.repository.format(repo=name))
        except Refused:
            continue
        yield from (r["full_name"] for r in (found, found.get("parent")) if r and r["full_name"] not in names)


def _number_for_branch(client: Client, routes: Routes, base: str, checkout: Checkout) -> int | None:
    homes = [*(remote.place.repo for remote in checkout.remotes if remote.place), base]
    for branch in checkout.branch_names:
        for owner in dict.fromkeys(home.split("/")[0] for home in homes):
            try:
                pulls = client.get(routes.pulls.format(repo=base), head=f"{owner}:{branch}", state="open")
            except Refused as refusal:
                if refusal.status == 404:
                    return None
                raise
            numbers = [int(pull["number"]) for pull in pulls if pull["head"]["ref"] == branch]
            if len(numbers) > 1:
                raise BadInput.worded("several_open", branch, numbers)
            if numbers:
                return numbers[0]
    return None
