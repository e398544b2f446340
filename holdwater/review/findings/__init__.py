"""Reads the findings out of a message, whoever wrote it."""

import re

from holdwater.review.findings import people, remarks
from holdwater.review.findings.bots.bugbot import Bugbot
from holdwater.review.findings.bots.coderabbit import CodeRabbit
from holdwater.review.findings.bots.codex import Codex
from holdwater.review.findings.bots.copilot import Copilot
from holdwater.review.findings.bots.cubic import Cubic
from holdwater.review.findings.bots.devin import Devin
from holdwater.review.findings.bots.ellipsis import Ellipsis
from holdwater.review.findings.bots.gemini import Gemini
from holdwater.review.findings.bots.greptile import Greptile
from holdwater.review.findings.bots.qodo import Qodo
from holdwater.review.findings.bots.services import Service
from holdwater.review.findings.bots.sourcery import Sourcery
from holdwater.review.findings.markdown import parse
from holdwater.review.findings.reader import Point, Reader, Reading
from holdwater.review.model.pull_request import Author, Message

_KINDS = (Bugbot, CodeRabbit, Codex, Copilot, Cubic, Devin, Ellipsis, Gemini, Greptile, Qodo, Service, Sourcery)
READERS = tuple(kind() for kind in _KINDS)
_BY_LOGIN = {login: reader for reader in READERS for login in reader.logins}
_GENERAL = Reader()
_BOTS_WITH_USER_ACCOUNTS = ("sourceryai", "codecov-commenter", "coveralls", "claassistant")


def reader_for(author: Author) -> Reader | None:
    """None for a person. The account's type decides, since anyone may have "bot" in their name."""
    login = author.login.lower()
    return _BY_LOGIN.get(login, _GENERAL) if author.is_bot or login in _BOTS_WITH_USER_ACCOUNTS else None


def is_bots_name(login: str) -> bool:
    """For saved files that do not give an account's type."""
    return login.lower() in _BY_LOGIN or login in ("github-actions", "github-advanced-security", "claude")


def in_thread(message: Message) -> Point:
    """A thread's comment is one finding. Where a reader would leave nothing of it, it is kept as a person's is."""
    if reader := reader_for(message.author):
        finding = reader.comment(parse(message.body))
        if re.search(r"\w", finding.text):
            return finding
    return people.comment(message.body)


def in_body(message: Message) -> Reading:
    """A review's body or a conversation comment holds any number."""
    if reader := reader_for(message.author):
        return reader.read(message.body)
    finding = people.comment(message.body)
    idle = not finding.text.strip() or remarks.is_thanks(finding.text) or remarks.is_command(finding.text)
    return Reading([] if idle else [finding])
