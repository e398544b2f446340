"""Compares the tests with what they were. A suite also turns green when it asks for less."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from holdwater.verify.bench import Bench
from holdwater.verify.change import Change, File
from holdwater.verify.model import Finding, Lead, Tried
from holdwater.verify.probes import cases, checks, deselection, syntax
from holdwater.verify.probes.cases import Test
from holdwater.verify.probes.checks import Check
from holdwater.verify.probes.voice import SKIPPED, Voice, raised
from holdwater.verify.wording import contrasted

_VOICE = Voice("tamper")
_LEADS_A_FILE = 3
_NO_EXPECTATIONS = re.compile(r"(?i)requirements|tsconfig|package(?:-lock)?\.json|\.lock$|readme|/\.[^/]+$")
_EXAMPLE = re.compile(r"(?m)^ *(>>> .*)\n *(?!>>>|\.\.\.|\"\"\"|''')(\S.*)")


class _Held(NamedTuple):
    """A check, and the file and test that hold it."""

    path: str
    test: str
    check: Check
    meaning: tuple[str, ...]


class _Fate(NamedTuple):
    how: str  # deleted, dropped, skipped or changed
    place: str
    before: str
    after: str
    test: str = ""
    more: int = 0  # further checks that the test lost


def run(bench: Bench, _: Sequence[Tried]) -> Finding:
    change = bench.change
    tests, settings = _tests(change), list(filter(deselection.is_settings, change.whole))
    leads = [_lead(file.path, fate) for file in change.having("code") for fate in _in_doctests(file)]
    if not leads and not settings and all(file.before is None for file in tests):
        return SKIPPED
    bench.require_time()
    leads += _in_code([file for file in tests if syntax.language_of(file.path)], change)
    leads += [lead for file in tests if not syntax.language_of(file.path) for lead in _in_text(file, tests)]
    leads += [_deselected(file, number) for file in settings for number in deselection.lines(file)]
    return raised(leads) or _VOICE.held("intact")


def _tests(change: Change) -> list[File]:
    """Also those outside the plan's `paths`, if they name the changed source."""
    stems = {PurePosixPath(file.path).stem for file in change.having("code")}
    tests = [file for file in change.whole if file.role == "test"]
    return [file for file in tests if file in change.files or stems & set(re.findall(r"[\w-]+", file.old))]


def _lead(path: str, fate: _Fate) -> Lead:
    return _VOICE.lead("one", [path, fate.test, fate.before, fate.after], fates=[fate], contrasted=contrasted)


def _deselected(file: File, number: int) -> Lead:
    line = file.added[number].strip()
    return _VOICE.lead("deselected", [file.path, line], place=f"{file.path}:{number + 1}", line=line)


def _in_code(files: list[File], change: Change) -> Iterator[Lead]:
    """A check that is still made anywhere, under any name, has only moved."""
    old_words = {word for file in change.having("code") for word in re.findall(r"\w+", file.old)}
    new_words = {word for file in change.having("code") for word in re.findall(r"\w+", file.new)}
    before, after, names = list[_Held](), list[_Held](), set[tuple[str, str]]()
    for file in files:
        old, new = _read(file.path, file.old), _read(file.path, file.new)
        names |= {(file.path, name) for name in new}
        same = _untouched(old, new)
        before += _held(file.path, old, same, old_words - new_words)
        after += _held(file.path, new, same, new_words - old_words, with_steps=True)
    lost, gained = _unmatched(before, after)
    rows = {_values(held) for held in gained if held.check.is_row and not held.check.muffled}
    by_test: dict[str, dict[str, list[_Held]]] = {}
    for held in lost:
        if held.check.is_row or len(_values(held)) < 2 or _values(held) not in rows:  # else it has become a row
            by_test.setdefault(held.path, {}).setdefault(held.test, []).append(held)
    for path, groups in by_test.items():
        fates = [_fate(group, gained, remains=(path, name) in names) for name, group in groups.items()]
        if len(fates) > _LEADS_A_FILE:
            yield _VOICE.lead("many", [path, *groups], path=path, fates=fates, contrasted=contrasted)
        else:
            yield from (_lead(path, fate) for fate in fates)


def _read(path: str, source: str) -> dict[str, Test]:
    tree = syntax.parse(path, source)
    return cases.read(tree) if tree else {}


def _untouched(old: dict[str, Test], new: dict[str, Test]) -> set[str]:
    """Most of a large file, which then need not be read closely."""
    if not old or not new or {n.text for n in checks.constants(old)} - {n.text for n in checks.constants(new)}:
        return set()
    both = ((old[name], new[name]) for name in old.keys() & new.keys())
    return {was.name for was, now in both if (was.whole.text, was.skips) == (now.whole.text, now.skips)}


def _held(
    path: str, tests: dict[str, Test], untouched: set[str], renamed: set[str], *, with_steps: bool = False
) -> Iterator[_Held]:
    constants = checks.constants(tests) if tests else []
    for test in (test for test in tests.values() if test.name not in untouched):
        own = syntax.variables(test.node) if test.node.parent else set()
        for check in checks.of(test, constants, with_steps=with_steps):
            yield _Held(path, test.name, check, check.meaning(own | renamed))


def _values(held: _Held) -> tuple[str, ...]:
    return tuple(leaf.token for leaf in held.check.leaves if leaf.is_literal)


def _unmatched(before: list[_Held], after: list[_Held]) -> tuple[list[_Held], list[_Held]]:
    """Pairs off within each test first, so that a common assertion is missed where it really went."""
    keys: list[Callable[[_Held], object]] = [
        lambda held: (held.path, held.test, held.check.meaning(set())),
        lambda held: (held.path, held.test, held.meaning),
        lambda held: held.check.meaning(set()),
        lambda held: held.meaning,
    ]
    for key in keys:
        offered: dict[object, list[_Held]] = {}
        for held in after:
            offered.setdefault(key(held), []).append(held)
        lost = []
        for held in before:
            alike = offered.get(key(held), [])
            if match := next((other for other in alike if not _newly_muffled(held, other)), None):
                alike.remove(match)
            else:
                lost.append(held)
        before, after = lost, [held for alike in offered.values() for held in alike]
    return before, after


def _newly_muffled(old: _Held, new: _Held) -> list[str]:
    return sorted(each for each in new.check.muffled if _plain(each) not in map(_plain, old.check.muffled))


def _fate(lost: list[_Held], gained: list[_Held], *, remains: bool) -> _Fate:
    """What became of one test, told by the first check that it lost."""
    old = lost[0]
    own = [held for held in gained if (held.path, held.test) == (old.path, old.test)]
    nearby = own if remains else [held for held in gained if _likeness(old, held) > 0.7]
    nearby = [held for held in nearby if held.check.is_row == old.check.is_row and not held.check.is_step]
    new = max(nearby, key=lambda held: _likeness(old, held), default=None)
    place = f"{(new or old).path}:{(new or old).check.node.line}"
    if not new:
        how, after = "dropped" if remains else "deleted", ""
    elif new.meaning == old.meaning:
        how, after = "skipped", _newly_muffled(old, new)[0]
    elif new.check.node.tokens == old.check.node.tokens and not new.check.is_row:
        return _Fate("changed", place, old.check.text, new.check.text, old.test, len(lost) - 1)
    else:
        how, after = "changed", " ".join([*new.check.label, new.check.node.text])
    return _Fate(how, place, " ".join([*old.check.label, old.check.node.text]), after, old.test, len(lost) - 1)


def _likeness(old: _Held, new: _Held) -> float:
    return difflib.SequenceMatcher(None, old.meaning, new.meaning).ratio()


def _in_text(file: File, tests: list[File]) -> Iterator[Lead]:
    """Snapshots, expected output, and tests in other languages: the first line that is nowhere any more."""
    if _NO_EXPECTATIONS.search(file.path) or file.before is None:
        return
    kept = {_plain(line) for each in tests for line in each.added.values()}
    old = file.old.split("\n")
    for taken, put in file.hunks:
        gone = [old[n] for n in taken if _plain(old[n]) not in kept and re.match(r"(?!\s*(?:#|//))\W*\w", old[n])]
        skips = [number for number in put if re.match(r"\s*(?:skip|pending|xit|exit 0)\b", file.added[number])]
        if skips:
            yield _deselected(file, skips[0])
        elif gone:
            after = "".join(difflib.get_close_matches(gone[0], [file.added[number] for number in put], 1, 0))
            yield _lead(
                file.path, _Fate("changed" if after else "dropped", f"{file.path}:{put.start + 1}", gone[0], after)
            )
            return


def _plain(source: str) -> str:
    return re.sub(r"[\s'\",;()]", "", source)


def _in_doctests(file: File) -> Iterator[_Fate]:
    now = {found.groups(): found.start() for found in _EXAMPLE.finditer(file.new)}
    then = [found.groups() for found in _EXAMPLE.finditer(file.old)]
    for source, printed in (each for each in then if each not in now):
        if other := next((each for each in now if each[0] == source and each not in then), None):
            line = file.new.count("\n", 0, now[other]) + 1
            yield _Fate("changed", f"{file.path}:{line}", f"{source} {printed}", " ".join(other))
