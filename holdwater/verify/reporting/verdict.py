"""All that a run found, and what in it counts against the claim."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from holdwater.verify.claim.change import Change
from holdwater.verify.model import Attempt, Lead, Plan, Probed, Tried
from holdwater.verify.running import suite
from holdwater.verify.wording import say

_RUNS_NOTHING = re.compile(r"(?:echo|printf|true|exit|:)(?:\s[^|&;$`<\n]*)?")


@dataclass(frozen=True)
class Verification:
    plan: Plan
    change: Change
    examined: Mapping[str, str | None]  # each file's blob id
    tried: Sequence[Tried]
    tests: suite.Run | None
    probes: Mapping[str, Probed]
    wall: str

    @property
    def leads(self) -> list[Lead]:
        return [lead for finding in self.probes.values() for lead in finding.leads]


def failures(found: Verification) -> list[str]:
    """Each way in which the claim was seen to be false, as a line of markdown."""
    lines = _attempts(found, "broke")
    if found.tests and found.tests.ending in ("failed", "unloadable"):
        lines.append(say("verdict", "tests-fail", line=found.tests.line))
    return lines


def doubts(found: Verification) -> list[str]:
    """Each thing that is left unproven, as a line of markdown."""
    plan = found.plan
    lines = _attempts(found, "blocked")
    if not any(_can_disprove(attempt, plan.test) for attempt in plan.attempts):
        lines.append(say("verdict", "no-attempt"))
    if found.tests and found.tests.ending in ("hung", "missing", "empty"):
        lines.append(say("verdict", f"tests-{found.tests.stopped_by or found.tests.ending}", line=found.tests.line))
    lines += [say("verdict", "lead", lead=lead) for lead in found.leads if lead.id not in plan.dismissed]
    blocked: dict[str, list[str]] = {}
    for name, finding in found.probes.items():
        if finding.outcome == "blocked":
            blocked.setdefault(finding.detail, []).append(name)
    lines += [say("verdict", "probes-blocked", names=names, why=why) for why, names in blocked.items()]
    return lines + [say("verdict", "risk", risk=risk) for risk in plan.risks]


def _attempts(found: Verification, outcome: str) -> list[str]:
    numbered = enumerate(found.tried, 1)
    return [say("verdict", outcome, number=n, tried=tried) for n, tried in numbered if tried.outcome == outcome]


def _can_disprove(attempt: Attempt, test: str | None) -> bool:
    """Running the suite once more is no attempt of the plan's own, and neither is printing the answer."""
    return bool(attempt.search) or any(
        case.expect and case.command.split() != (test or "").split() and not _RUNS_NOTHING.fullmatch(case.command)
        for case in attempt.cases
    )
