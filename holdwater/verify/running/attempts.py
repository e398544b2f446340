"""Runs the plan's attempts, in order, and holds each to its expectation."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from holdwater.core import cli, text
from holdwater.core.errors import BadInput
from holdwater.core.process import Ran
from holdwater.scratch.copies import Copy
from holdwater.verify.claim.change import Change
from holdwater.verify.model import Attempt, Case, Expectation, Outcome, Tried
from holdwater.verify.running import obstacles, search
from holdwater.verify.running.bench import Bench, Blocked
from holdwater.verify.wording import excerpt, masked, say

_CASES_SHOWN = 6
# The shell, `python -c` or `node -e` could not parse the attempt's own text.
_MISTYPED = re.compile(
    r"\A(?:\S*sh: (?:-c: )?(?:line )?\d+: (?:[Ss]yntax error|unexpected EOF)"
    r"|  File \"<string>\", line \d+\n(?:.*\n){0,3}(?:Syntax|Indentation)Error|\[eval\]:\d+\n(?:.*\n){2,5}SyntaxError)"
)


class _Judged(NamedTuple):
    case: Case
    ran: Ran
    outcome: Outcome
    summary: str


def run_all(attempts: Sequence[Attempt], bench: Bench, earlier: Mapping[str, list[str]]) -> list[Tried]:
    """They share one copy, so one may build what the next uses. `earlier` has each function's counterexamples."""
    tried = []
    with bench.copy() as copy:
        for index, attempt in enumerate(attempts):
            cli.progress(f"Attempt {index + 1} of {len(attempts)}: {text.one_line(masked(attempt.name), 100)}")
            if attempt.search:
                sharers = sum(1 for later in attempts[index:] if later.search) + bool(bench.test)
                known = earlier.get(attempt.search.function, [])
                with bench.spending():
                    tried.append(search.run(attempt, bench, copy, bench.seconds_left() / sharers, known))
            else:
                tried.append(_commands(attempt, bench, copy))
    return tried


def transcript(command: str, ran: Ran, lines: int = 12) -> str:
    ending = "[timed out]" if ran.timed_out else f"[exit {ran.code}]" if ran.code else ""
    return "\n".join(filter(None, [f"$ {excerpt(command, 24, 1000)}", excerpt(ran.output, lines), ending]))


def _commands(attempt: Attempt, bench: Bench, copy: Copy) -> Tried:
    timeout = attempt.timeout or bench.timeout
    judged = [_judge(case, copy, bench.change, timeout) for case in attempt.cases]
    judged.sort(key=lambda each: ("broke", "blocked", "held").index(each.outcome))
    worst = judged[0]
    summary = worst.summary
    if len(judged) > 1:
        alike = sum(each.outcome == worst.outcome for each in judged)
        summary = say("attempt", "cases", outcome=worst.outcome, alike=alike, total=len(judged), first=summary)
    shown = [transcript(each.case.command, each.ran, 12 if each is worst else 4) for each in judged[:_CASES_SHOWN]]
    if len(judged) > _CASES_SHOWN:
        shown.append(f"[{len(judged) - _CASES_SHOWN} more not shown]")
    counterexample = masked(worst.case.command) if worst.outcome == "broke" else None
    return Tried(attempt, worst.outcome, summary, "\n".join(shown), counterexample)


def breaks(case: Case, bench: Bench, copy: Copy, env: Mapping[str, str]) -> bool:
    """Once more, in another environment and within the budget."""
    bench.require_time()
    timeout = min(bench.timeout, bench.seconds_left())
    judged = _judge(case, copy, bench.change, timeout, env)
    if judged.ran.timed_out:
        raise Blocked(say("bench", "budget"))
    return judged.outcome == "broke"


def _judge(case: Case, copy: Copy, change: Change, timeout: float, env: Mapping[str, str] | None = None) -> _Judged:
    ran = copy.run(case.command, timeout, env)
    if ran.timed_out:
        return _Judged(case, ran, "blocked", say("attempt", "timeout", seconds=timeout))
    if ran.code and _MISTYPED.match(ran.stderr):
        message = "An attempt's own command has a syntax error."
        raise BadInput(message, "Mend the command, then run again.", output=transcript(case.command, ran))
    expect = case.expect or Expectation()
    miss = _first_miss(expect, ran)
    # "It must fail" is met by a missing tool too, so only an expectation of what is printed outweighs an obstacle.
    if miss or not (expect.stdout or expect.contains or expect.matches or expect.exit in obstacles.NOT_RUNNABLE):
        if refusal := copy.wall.refusal(ran.output if ran.code else ran.stderr):
            return _Judged(case, ran, "blocked", say("attempt", "wall", line=refusal))
        obstacle = obstacles.missing_program(ran, change) or obstacles.missed_the_project(ran, change)
        if obstacle := obstacle or (miss and obstacles.missing_service(ran)):
            return _Judged(case, ran, "blocked", say("attempt", "missing", line=obstacle))
        if not miss and (crash := obstacles.crash_in_a_pipe(case.command, ran)):
            return _Judged(case, ran, "blocked", say("attempt", "piped", line=crash))
    if miss:
        return _Judged(case, ran, "broke", miss)
    return _Judged(case, ran, "held", say("attempt", "met", expect=case.expect))


def _first_miss(expect: Expectation, ran: Ran) -> str | None:
    if ran.code == 0 if expect.exit is None else ran.code != expect.exit:
        return say("attempt", "exit", wanted=expect.exit, got=ran.code)
    if expect.stdout is not None and _plain(ran.stdout) != _plain(expect.stdout):
        wanted, got = (ascii(excerpt_of) for excerpt_of in _differing(_plain(expect.stdout), _plain(ran.stdout)))
        return say("attempt", "stdout", wanted=wanted, got=got)
    output = _plain(ran.output)
    misses = [("contains", part) for part in expect.contains if part not in output]
    misses += [("lacks", part) for part in expect.lacks if part in output]
    misses += [("matches", pattern) for pattern in expect.matches if not re.search(pattern, output, re.MULTILINE)]
    return say("attempt", misses[0][0], wanted=misses[0][1]) if misses else None


def _differing(wanted: str, got: str) -> tuple[str, str]:
    """The two texts from shortly before they part. Unless one holds a secret, invisible characters are kept."""
    wanted, got = (part if masked(part) == text.visible(part) else masked(part) for part in (wanted, got[:100_000]))
    same = next((index for index, (a, b) in enumerate(zip(wanted, got, strict=False)) if a != b), None)
    start = max(0, (min(len(wanted), len(got)) if same is None else same) - 60)
    return wanted[start : start + 120], got[start : start + 120]


def _plain(output: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", output).replace("\r\n", "\n").strip()
