"""What a plan asks for, and what came of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

MODES = ("normal-path", "regression", "environment", "edge-case", "stale-tests")
Outcome = Literal["held", "broke", "blocked"]


@dataclass(frozen=True)
class Expectation:
    exit: int | None = 0  # None: anything but 0
    stdout: str | None = None
    contains: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    matches: tuple[str, ...] = ()


@dataclass(frozen=True)
class Case:
    command: str
    expect: Expectation | None  # None: the plan states none, so only a failing exit counts


@dataclass(frozen=True)
class Search:
    function: str
    example: dict[str, Any] | list[Any]
    setup: str
    require: str
    ensure: str
    rejects: tuple[str, ...]


@dataclass(frozen=True)
class Attempt:
    """Commands to run, or else a search."""

    name: str
    mode: str
    cases: tuple[Case, ...] = ()
    search: Search | None = None
    timeout: float | None = None


@dataclass(frozen=True)
class Plan:
    claim: str
    attempts: tuple[Attempt, ...] = ()
    test: str | None = None
    base: str | None = None
    folder: Path | None = None
    paths: tuple[str, ...] = ()
    share: tuple[str, ...] = ()
    untested: str | None = None
    risks: tuple[str, ...] = ()
    dismissed: Mapping[str, str] = field(default_factory=dict)
    cause: str | None = None
    prevent: str | None = None


@dataclass(frozen=True)
class Tried:
    """An attempt's result. `summary` is one line of markdown; `output` is the transcript."""

    attempt: Attempt
    outcome: Outcome
    summary: str
    output: str
    counterexample: str | None = None
    arguments: str | None = None  # a search's smallest failing input, as a Python literal


@dataclass(frozen=True)
class Lead:
    """`detail` says where and why, and `advice` what to do; each is one line of markdown."""

    id: str
    detail: str
    advice: str


@dataclass(frozen=True)
class Probed:
    """A probe's result. `detail` is one line of markdown."""

    outcome: Literal["held", "lead", "blocked", "skipped"]
    detail: str = ""
    leads: tuple[Lead, ...] = ()
