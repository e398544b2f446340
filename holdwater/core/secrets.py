"""Keeps the GitHub token, and whatever else looks like a credential, out of what is shown or stored."""

from __future__ import annotations

import os
import re

TOKEN_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
MASK = "[masked]"
_SHORTEST = 8  # anything shorter also matches ordinary words
_learned: set[str] = set()

_NAME = r"(?:password|passwd|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)"
_SHAPES = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|\Z)"
    r"|\b(?:gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\w{20,}|glpat-[\w-]{16,}|npm_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{20,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|xox[abeprs]-[\w-]{10,}|sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{12,}"
    r"|hf_[A-Za-z0-9]{30,}|eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,})"
)
_AFTER_A_LABEL = (
    r"(://[^\s/:@]{0,100}:)[^\s/@]{1,200}(?=@)"
    r"|(hooks\.slack\.com/services/)[\w/]+"
    r"|((?i:bearer|authorization: (?:basic|token)) )(?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{12,}"
    # After a colon, prose is common ("token: expired"), so the value must hold a digit; after "=" any value counts.
    rf"|((?i:{_NAME}(?:_key)?)[\"']?(?:=[\"']?|(?: = |: ?)[\"']|(?: = |: ?)(?=[^\s\"',;]{{0,200}}\d)))"
    r"(?![\[$<{])[^\s\"'`,;&()]{6,}(?![^\s\"'`,;&)])"
)
# Each pattern above needs one of these in the text. Looking for them first is far quicker.
_SHAPE_CLUES = (
    *("-----BEGIN", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "npm_", "pypi-", "AKIA", "ASIA"),
    *("AIza", "xox", "sk-", "k_live_", "k_test_", "hf_", "eyJ"),
)
_LABEL_CLUES = ("://", "hooks.slack", "bearer", "author", "passw", "secret", "token", "key", "credent")


def remember(token: str) -> None:
    """Treat a token that did not come from the environment like those that did."""
    _learned.add(token)


def tokens() -> set[str]:
    found = _learned | {os.environ.get(name, "").strip() for name in TOKEN_VARIABLES}
    return {token for token in found if len(token) >= _SHORTEST}


def hide_tokens(text: str) -> str:
    """Without our own GitHub tokens. All output and all state pass through here."""
    for token in tokens():
        text = text.replace(token, MASK)
    return text


def environment_secrets() -> list[str]:
    """The values of variables whose names say that they are secret, longest first."""
    named = re.compile(rf"(?:^|_)(?:{_NAME}|key|pass)(?:_|$)|PASSWORD", re.IGNORECASE)
    values = {value for name, value in os.environ.items() if named.search(name) and not os.path.exists(value)}
    return sorted((value for value in values | tokens() if len(value) >= _SHORTEST), key=len, reverse=True)


def mask(text: str, known: list[str] | None = None) -> str:
    """Without credentials, by value or by shape. For many texts, pass `environment_secrets()` as `known` once."""
    for value in environment_secrets() if known is None else known:
        text = text.replace(value, MASK)
    if any(map(text.__contains__, _SHAPE_CLUES)):
        text = re.sub(_SHAPES, MASK, text)
    if any(map(text.casefold().__contains__, _LABEL_CLUES)):
        text = re.sub(_AFTER_A_LABEL, lambda found: found.group(found.lastindex or 0) + MASK, text)
    return text
