"""Runs the tests and the attempts again, as on someone else's machine."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from holdwater.core import process
from holdwater.verify import attempts
from holdwater.verify.bench import Bench
from holdwater.verify.model import Finding, Lead, Tried
from holdwater.verify.probes import revert, syntax
from holdwater.verify.probes.voice import SKIPPED, Voice, raised

_VOICE = Voice("environment")
Setting = dict[str, str]
Rerun = Callable[[Setting], str | None]  # what went wrong, if anything did
# UTC+14 and UTC-11: at any hour, one of them is on another date. The second spelling needs no zone database.
_EAST, _WEST = ("Pacific/Kiritimati", "AAA-14"), ("Pacific/Pago_Pago", "BBB11")
# A set of two comes out in the expected order under every other seed, so code that makes sets gets more of them.
_SET = re.compile(r"set\(|hash\(|\{[^{}:]*(?:,| for )[^{}:]*\}|\.keys\(\) *[-&|^]")
_MORE_SEEDS, _QUICK = "3456", 2  # seconds for one run of the tests
_FOREIGN_LOCALES = ("tr_TR.UTF-8", "de_DE.UTF-8")  # a dotless i; a decimal comma
# Python would turn the C locale into UTF-8. What it prints stays UTF-8, since we are the ones who read that.
_ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "utf-8"}


def run(bench: Bench, tried: Sequence[Tried]) -> Finding:
    held = [each for each in tried if each.attempt.cases and each.outcome == "held"]
    if not bench.test and not held:
        return SKIPPED
    machines = _machines(bench)
    leads = []
    if bench.control and (bench.control.ending != "failed" or not held):
        leads += _lead("tests", partial(_tests, bench), machines, bench)
    if held:
        leads += _lead("attempts", partial(_attempts, bench, tried), machines, bench)
    return raised(leads) or _VOICE.held("same", machines=len(machines))


def _machines(bench: Bench) -> list[list[Setting]]:
    """Node brings its own zones and locales. Other programs have only those that are installed."""
    languages = {
        syntax.language_of(path) for path in [file.path for file in bench.change.files] or bench.change.project
    }
    is_node = "python" not in languages and bool(languages & {"javascript", "typescript", "tsx"})
    installed = process.run(["locale", "-a"], bench.change.root, timeout=5, watched=False).stdout
    foreign = next((name for name in _FOREIGN_LOCALES if is_node or f"{name[:5]}.utf" in installed.lower()), None)
    east, west = (zone[not (is_node or Path("/usr/share/zoneinfo", zone[0]).exists())] for zone in (_EAST, _WEST))
    has_sets = any(_SET.search(line) for file in bench.change.having("code") for line in file.added.values())
    is_quick = not bench.control or bench.control.ran.seconds < _QUICK
    seeds = _MORE_SEEDS if has_sets and is_quick and "python" in languages else ()
    return [
        [{"PYTHONHASHSEED": "1"}, {"TZ": east}, *([{"LC_ALL": foreign}] if foreign else [])],
        [{"PYTHONHASHSEED": "2"}, {"TZ": west}, *([_ASCII] if os.name != "nt" else [])],
        *([{"PYTHONHASHSEED": seed}] for seed in seeds),
    ]


def _lead(what: str, rerun: Rerun, machines: list[list[Setting]], bench: Bench) -> list[Lead]:
    """All of a machine's settings go in at once. Only after a failure is each tried alone, to name the cause."""
    for machine in machines:
        together = {name: value for setting in machine for name, value in setting.items()}
        if not (failure := rerun(together)):
            continue
        calm = {"PYTHONHASHSEED": "0"}
        if rerun(calm):
            return [_VOICE.lead("unsteady", [what], what=what, line=failure)]
        cause = next((setting for setting in machine if rerun(calm | setting)), together)
        if what == "attempts" or not _is_older_fault(bench, calm | cause, failure):
            return [_VOICE.lead("differs", [what, *cause], what=what, setting=_named(cause), line=failure)]
    return []


def _tests(bench: Bench, env: Setting) -> str | None:
    tests = bench.retest(env=env)
    return None if tests.ending == "passed" else tests.line or tests.ending


def _attempts(bench: Bench, tried: Sequence[Tried], env: Setting) -> str | None:
    """In order and in one copy, as at first. Only UTF-8 can carry a command that is not ASCII to its program."""
    with bench.copy_alone() as copy:
        for each in (each for each in tried if each.attempt.cases and each.outcome == "held"):
            for case in each.attempt.cases:
                own = env if case.command.isascii() else {k: v for k, v in env.items() if (k, v) not in _ASCII.items()}
                if attempts.breaks(case, bench, copy, own):
                    return case.command
    return None


def _is_older_fault(bench: Bench, env: Setting, failure: str) -> bool:
    """Whether the same test failed there before the change, and has nothing to do with the code that changed."""
    sources = bench.change.having("code")
    names = {name for file in sources for name in syntax.changed_functions(file.path, file.new, file.added)}
    if not names or revert.without_the_change(bench).line == failure:
        return False
    at_base = bench.retest({file.path: file.before for file in bench.change.files}, env)
    now = bench.retest(env=env)
    is_named = names & set(re.findall(r"\w+", now.ran.output))
    return not is_named and bool(now.failures) and now.failures <= at_base.failures


def _named(setting: Mapping[str, str]) -> str:
    return " ".join(f"{name}={value}" for name, value in setting.items() if name != "PYTHONIOENCODING")
