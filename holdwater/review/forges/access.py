"""The address of a host's API, and the token that may be sent there."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from holdwater.core import process, secrets
from holdwater.core.errors import BadInput

PUBLIC = "github.com"
_PUBLIC_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


class Access(NamedTuple):
    rest: str
    graphql: str
    token: str


def default_host() -> str:
    return os.environ.get("GH_HOST", "").lower() or PUBLIC


def to(host: str) -> Access:
    """An address from the environment is the user's own word. A host from a remote or a link must earn its token."""
    rest, graphql = _variable("GITHUB_API_URL"), _variable("GITHUB_GRAPHQL_URL")
    vouched = bool(rest or graphql) or host == default_host()
    if graphql and not rest:
        rest = re.sub(r"/api$", "/api/v3", graphql.removesuffix("/graphql"))
    if not rest:
        rest = f"https://api.{host}" if host == PUBLIC or host.endswith(".ghe.com") else f"https://{host}/api/v3"
    host = urlsplit(rest).netloc.removeprefix("api.")
    return Access(rest, graphql or re.sub(r"(?<=/api)/v3$", "", rest) + "/graphql", _token(host, vouched))


def _variable(name: str) -> str:
    address = os.environ.get(name, "").strip().rstrip("/")
    if address and not re.fullmatch(r"https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/\S*)?", address):
        raise BadInput(f"{name} is not a web address.", "Set it like https://git.example.com/api/v3, or unset it.")
    return address


def _token(host: str, vouched: bool) -> str:
    names = _PUBLIC_TOKENS if host == PUBLIC else (*_ENTERPRISE_TOKENS, *_PUBLIC_TOKENS) if vouched else ()
    token = next((os.environ[name].strip() for name in names if os.environ.get(name, "").strip()), "")
    if not token:
        asked = process.ask(["gh", "auth", "token", "--hostname", host], Path.cwd(), timeout=30)
        token = asked.stdout.strip() if asked.ok else ""
    secrets.remember(token)
    if not token and not names:
        raise BadInput(
            f"{host} is not a GitHub host that you have named, so no token was sent to it.",
            f"If it is your GitHub Enterprise, set GH_HOST={host} and GH_ENTERPRISE_TOKEN, or `gh auth login` to it.",
        )
    if not token:
        raise BadInput(
            f"There is no GitHub token for {host}.",
            "Set GH_TOKEN or run `gh auth login`. With no token, `fetch --from FILE` reads a saved review.",
        )
    if not re.fullmatch(r"[!-~]+", token):
        raise BadInput("The GitHub token holds a space, a line break or a stray character.", "Copy it again.")
    return token
