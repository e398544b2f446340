"""Calls the old and the new Python on the tests' inputs, and on others like them. It needs no oracle."""

from __future__ import annotations

import ast
import contextlib
import itertools
import json
import os
import re
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from holdwater.core import digest, text
from holdwater.scratch.copies import Copy
from holdwater.verify.claim.change import File
from holdwater.verify.model import Difference, Probed, Tried
from holdwater.verify.probes.voice import SKIPPED, Voice
from holdwater.verify.running import reach, search
from holdwater.verify.running.bench import Bench
from holdwater.verify.source import syntax, variations
from holdwater.verify.source.variations import Variation
from holdwater.verify.wording import contrasted, masked, say
from holdwater.verify.worker import edges
from holdwater.verify.worker.replay import HUNG

_VOICE = Voice("difference")
_MOST, _MOST_CHECKED, _SEEDS, _SCRIPTS, _SECONDS = 8, 14, 40, 4000, 5
_COMMAND = """import os, re, sys
sys.path[:0] = {roots}
{alarm}try:
{steps}
    print(re.sub(r" at 0x\\w+", "", repr({last})).replace(os.getcwd(), "."))
except (Exception, SystemExit) as error:
    print("raises", type(error).__name__)"""
_ALARM = f'import signal\nsignal.signal(14, lambda *_: os._exit(print("{HUNG}", flush=True) or 0))\nsignal.alarm(3)\n'
Outcomes = dict[str, dict[str, Any]]  # by script


class _Found(NamedTuple):
    variation: Variation
    view: str
    change: tuple[str, str]  # how the old and the new call end
    lines: frozenset[str]
    worry: str  # why it is a lead, if it is one
    rank: int


def run(bench: Bench, tried: Sequence[Tried]) -> Probed:
    files = [file for file in bench.change.having("code") if file.path.endswith(".py") and file.before is not None]
    if not files:
        others = [file.path for file in bench.change.having("code") if not file.path.endswith(".py")]
        return Probed("skipped", say("difference", "other-language")) if others else SKIPPED
    seen = reach.of(bench, tried)
    watched = [function for function in seen.watched if function.path.endswith(".py")]
    with bench.copy(bench.undoing) as old, bench.copy() as new:
        sides = _Sides(bench, old, new, seen, watched)
        seeds = _seeds(sides.replay(new, [(n, call) for n, call in enumerate(seen.calls)]))
        hints = _hints(files, watched)
        families = [variations.of(seed, hints) for seed in seeds] + [
            [each] for f in files for each in _lost_names(f, bench)
        ]
        compared, found = sides.compare(families)
        shown = list(itertools.islice(filter(None, map(sides.confirmed, _varied(found)[:_MOST_CHECKED])), _MOST))
    names = [function.name for file in files for function in reach.changed_in(file) if not _is_in(function, compared)]
    if not compared and not shown:
        return Probed("skipped", say("difference", "nothing", unreplayed=names))
    shown.sort(key=lambda pair: pair[0].rank)
    leads = [_VOICE.lead(f.worry, [d.call], difference=d) for f, d in shown if f.worry]
    detail = say(
        "difference", "compared", calls=len(compared), seeds=len(seeds), differing=len(found), unreplayed=names
    )
    return Probed("lead" if leads else "held", detail, tuple(leads), tuple(d for _, d in shown), bool(shown))


class _Sides:
    def __init__(self, bench: Bench, old: Copy, new: Copy, seen: reach.Reach, watched: list[reach.Function]) -> None:
        self._bench, self._old, self._new = bench, old, new
        roots = [*(os.path.relpath(root, new.folder) for root in new.import_roots), *seen.import_roots]
        self._roots = [root for root in dict.fromkeys(roots) if root != "."]
        self._changed = {
            f"{file.path}:{n + 1}" for file in bench.change.files for _, put in file.hunks for n in put or [put.start]
        }
        self._lines: dict[str, list[int]] = {}
        for path, node in watched:
            self._lines.setdefault(path, []).extend(number + 1 for number in node.lines)

    def replay(self, copy: Copy, scripts: list[tuple[int, str]], hash_seed: str = "0") -> Outcomes:
        """A script that ends the interpreter is recorded as that, and the rest go on in a new one."""
        outcomes: Outcomes = {}
        for _ in range(3):
            if not (waiting := [each for each in scripts if each[1] not in outcomes]):
                break
            self._bench.require_time()
            folder, seconds = (
                Path(tempfile.mkdtemp(dir=self._bench.scratch.folder)),
                min(_SECONDS, self._bench.seconds_left() / 6),
            )
            job = {"scripts": waiting, "roots": [".", *self._roots], "seconds": seconds, "root": str(copy.root)}
            (folder / "job.json").write_text(json.dumps(job | {"lines": self._lines if copy is self._new else {}}))
            line = f"{search.interpreter(self._bench)} {text.shell_words(str(search.WORKER), 'replay', str(folder))}"
            ran = copy.run(line, self._bench.seconds_left(), {"PYTHONHASHSEED": hash_seed})
            outcomes |= {record["script"]: record for record in search.records(folder / "outcomes.jsonl")}
            if ran.ok:
                break
        return outcomes

    def compare(self, families: list[list[Variation]]) -> tuple[Outcomes, list[_Found]]:
        """The new outcomes that were compared, and those that differ. What varies on the old code alone is dropped."""
        turns = itertools.zip_longest(*([(n, each) for each in family] for n, family in enumerate(families)))
        queue = {pair[1].script: pair for pair in itertools.islice(filter(None, itertools.chain(*turns)), _SCRIPTS)}
        scripts = [(family, script) for script, (family, _) in queue.items()]
        running = self._bench.threads.submit(self.replay, self._old, scripts)
        new, old = self.replay(self._new, scripts), running.result()
        compared = {
            script: new[script] for script in new.keys() & old.keys() if new[script]["views"] and old[script]["views"]
        }
        differing = [
            (family, script) for family, script in scripts if script in compared and _apart(old[script], new[script])
        ]
        again = self.replay(self._old, differing, "1")
        unsteady = {(family, view) for family, s in differing if s in again for view in _apart(old[s], again[s])}
        found = []
        for family, script in (each for each in differing if each[1] in again):
            if views := [view for view in _apart(old[script], new[script]) if (family, view) not in unsteady]:
                is_meant = (family, families[family][0].script) in differing
                found.append(self._judged(queue[script][1], views[0], old[script], new[script], is_meant))
        return compared, found

    def _judged(
        self, variation: Variation, view: str, old: dict[str, Any], new: dict[str, Any], is_meant: bool
    ) -> _Found:
        """`is_meant`: the test's own input differs too, so this is likely the fix itself."""
        before, after = (_ending(each["views"][view]) for each in (old, new))
        worry = "refactor" if self._bench.plan.kind == "refactor" else ""
        if before == "answers" and after in (HUNG, "dies"):
            worry = "hang"
        elif before == "answers" and view in new["unasked"]:
            worry = "raises"
        elif view in new.get("altered", ()) and view not in old.get("altered", ()):
            worry = "alters"
        worry = "" if variation.odd else worry
        rank = 4 if before != "answers" else 0 if worry else 3 if is_meant else 1 if after != "answers" else 2
        return _Found(
            variation, view, (before, after), frozenset(self._changed.intersection(new.get("lines", ()))), worry, rank
        )

    def confirmed(self, found: _Found) -> tuple[_Found, Difference] | None:
        """By its own command, in fresh interpreters: no earlier script has a part in it."""
        self._bench.require_time()
        *steps, last = _statements(found.variation.script, found.view)
        is_shown = isinstance(ast.parse(last).body[0], ast.Expr)
        body = "\n".join(steps if is_shown else [*steps, last])
        alarm = _ALARM if HUNG in found.change else ""
        code = _COMMAND.format(
            roots=self._roots, alarm=alarm, steps=textwrap.indent(body, "    "), last=last if is_shown else None
        )
        command = f"{search.interpreter(self._bench)} -W ignore -c {text.shell_words(code)}"
        running = self._bench.threads.submit(self._old.run, command, 20)
        new, old = (ran.stdout.strip() if ran.ok else "dies" for ran in (self._new.run(command, 20), running.result()))
        if old == new or (_ending(old), _ending(new)) != found.change:
            return None
        old, new = contrasted(old, new, 400) if max(len(old), len(new)) > 400 else (masked(old), masked(new))
        call = "\n".join([*steps, last])
        return found, Difference(f"d{digest.of_text(call, 6)}", masked(call), old, new, masked(command))


def _seeds(outcomes: Outcomes) -> list[str]:
    """Of the calls that get as far as the watched code, one of each kind in turn, and the shortest first."""
    kinds: dict[object, list[str]] = {}
    for script in sorted(
        (s for s in outcomes if outcomes[s].get("lines") and outcomes[s]["views"].get("", HUNG) != HUNG), key=len
    ):
        kinds.setdefault((_callees(script), *outcomes[script]["lines"]), []).append(script)
    by_callee: dict[str, list[str]] = {}
    for script in filter(None, itertools.chain(*itertools.zip_longest(*kinds.values()))):
        by_callee.setdefault(_callees(script), []).append(script)
    return list(filter(None, itertools.chain(*itertools.zip_longest(*by_callee.values()))))[:_SEEDS]


def _callees(script: str) -> str:
    return " ".join(re.findall(r"(\w+)\(", script.rpartition("\n")[2]))


def _hints(files: Sequence[File], watched: Sequence[reach.Function]) -> variations.Hints:
    edited = [
        line
        for file in files
        for taken, put in file.hunks
        for line in (*file.old.split("\n")[taken.start : taken.stop], *map(file.added.get, put))
    ]
    quoted = [found[1] for line in edited for found in re.findall(r"""(['"])(.+?)\1""", line or "")]
    values: list[Any] = [part for each in quoted for part in (each[:30], *re.findall(r"\w{2,}|[^\w\s]", each)[:20])]
    defaults: dict[str, dict[str, Any]] = {}
    for function in watched:
        with contextlib.suppress(SyntaxError):
            values += edges.constants(
                f"if 1:\n{' ' * (function.node.start - function.node.source.rfind(chr(10), 0, function.node.start) - 1 or 0)}{function.node.text}"
                if function.node.inside(syntax.CLASSES)
                else function.node.text
            )
    for file in files:
        for name, parameters in _signatures(file.path, file.new).items():
            owner, _, own = name.rpartition(".")
            defaults[owner if own == "__init__" else own] = {
                key: value for key, value in parameters.items() if value is not ...
            }
    return variations.Hints(list(dict.fromkeys(values))[:60], defaults)


def _signatures(path: str, source: str) -> dict[str, dict[str, Any]]:
    """Each public function's parameters, with their default if it is a literal."""
    tree, found = syntax.parse(path, source), dict[str, dict[str, Any]]()
    for name, node in syntax.functions(tree).items() if tree else ():
        listed = node.field("parameters")
        if listed and node.kind != "lambda" and not re.search(r"(?:^|\.)_(?!_init__)", name):
            found[name] = {}
            for parameter in (each for each in listed.parts if each.text[0] not in "*/"):
                value = parameter.field("value")
                found[name][parameter.tokens[0]] = (
                    ast.literal_eval(value.text)
                    if (value and value.is_literal and value.text[0] not in "fF") or (value and value.text == "False")
                    else ...
                )
    return found


def _lost_names(file: File, bench: Bench) -> Iterator[Variation]:
    """For each public function that is gone, or has lost a parameter's name, a script that shows it."""
    now, path = _signatures(file.path, file.new), Path(file.path).with_suffix("")
    root = next((root for root in bench.scratch.project.import_roots if path.is_relative_to(root)), Path())
    module = ".".join(path.relative_to(root).parts).removesuffix(".__init__")
    for name, parameters in _signatures(file.path, file.old).items():
        if (name not in now or parameters.keys() - now[name].keys()) and not re.search(r"(?:^|\.)_", module):
            yield Variation(
                f"import inspect, {module}\nlist(inspect.signature({module}.{name}).parameters)",
                "signature",
                name not in now,
            )


def _apart(one: dict[str, Any], other: dict[str, Any]) -> list[str]:
    return [view for view, seen in one["views"].items() if other["views"].get(view, seen) != seen]


def _ending(seen: str) -> str:
    last = seen.rpartition("\n")[2]
    return last if re.fullmatch(rf"raises \w+|dies|{HUNG}", last) else "answers"


def _varied(found: list[_Found]) -> list[_Found]:
    """The smallest of each kind for each changed line; then for each function called; then for each way of varying."""
    turns: dict[_Found, int] = {}
    told: set[object] = set()
    for each in sorted(found, key=lambda each: (each.variation.odd, len(each.variation.script) + len(each.view))):
        kind = (each.change, each.rank, each.view)
        marks = [
            {(kind, line) for line in each.lines or [""]},
            {(kind, _callees(each.variation.script))},
            {(kind, each.variation.how)},
        ]
        if (turn := next((turn for turn, new in enumerate(marks) if new - told), None)) is not None:
            turns[each] = turn + sum(1 for other in turns if (other.change, other.rank) == kind[:2]) // 2
            told.update(*marks)
    return sorted(turns, key=lambda each: (not each.worry or turns[each] > 0, turns[each] + each.rank // 2, each.rank))


def _statements(script: str, view: str) -> list[str]:
    """The script, ending in the expression that shows the difference."""
    *steps, last = map(ast.unparse, ast.parse(script).body)
    if not view:
        return [*steps, last]
    tools = [f"import {name}" for name in ("copy", "itertools", "pickle") if f"{name}." in view]
    return [*tools, *steps, f"result = {last}" if re.search(r"\bresult\b", view) else last, view]


def _is_in(function: reach.Function, compared: Outcomes) -> bool:
    lines = {f"{function.path}:{number + 1}" for number in function.node.lines}
    return any(not lines.isdisjoint(outcome.get("lines", ())) for outcome in compared.values())
