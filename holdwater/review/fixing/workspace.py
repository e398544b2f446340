"""A review and its work tree, locked, with whatever a killed command left behind put right."""

from __future__ import annotations

import contextlib
import signal
from collections.abc import Iterator

from holdwater.core import cli, state
from holdwater.core.errors import Problem
from holdwater.core.values import Config
from holdwater.review.checkout.guard import Guard
from holdwater.review.fixing import landing
from holdwater.review.model.records import Baseline, Fix, Plan
from holdwater.review.planning import approval
from holdwater.review.state import session
from holdwater.review.state.session import Session


class Workspace:
    def __init__(self, review: Session, config: Config) -> None:
        self.session, self.config, self.repo = review, config, review.repo
        self.guard = Guard(self.repo, self.warn)
        self.warnings: list[str] = []
        self.recovered: Fix | None = None  # a commit that had landed when we were killed

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
            cli.progress(f"Warning: {warning}")

    def approved(self) -> tuple[Plan, Baseline]:
        plan = approval.confirmed_plan(self.session, self.config)
        assert self.session.baseline
        return plan, self.session.baseline


@contextlib.contextmanager
def opened(config: Config) -> Iterator[Workspace]:
    space = Workspace(session.current(), config)
    # An agent's shell sends TERM before KILL, which is time enough to put the work tree right.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with space.session.locked(), state.locked(space.guard.folder / "lock", "this work tree"):
        try:
            space.recovered = landing.settle(space.session, space.guard, space.guard.recover, config.COMMIT)
            yield space
        except Problem as problem:
            problem.data.setdefault("warnings", space.warnings)
            raise
        finally:
            space.guard.close()
