"""Compares the tests with what they were. A suite also turns green when it asks for less."""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from holdwater.verify.bench import Bench
from holdwater.verify.change import Change, File
from holdwater.verify.model import Finding, Lead, Tried
from holdwater.verify.probes import checks, syntax
from holdwater.verify.probes.checks import Check, Test
from holdwater.verify.probes.voice import SKIPPED, Voice, raised

_VOICE = Voice("tamper")
_LEADS_A_FILE = 3
_SETTINGS = re.compile(r"(?:^|/)(?:pyproject\.toml|setup\.cfg|package\.json|Makefile|justfile|vite\.config\.\w+)$")
_NO_EXPECTATIONS = re.compile(r"(?i)requirements|tsconfig|package(?:-lock)?\.json|\.lock$|readme|/\.[^/]+$")
_DESELECTS = re.compile(
    r"--deselect|--ignore(?:-glob)?[= ]+\S*test|(?<!\w)-[km][ =]*\\?[\"',]+ *\\?[\"']?not |collect_ignore"
    r"|pytest_(?:ignore_collect|collection_modifyitems|runtest_makereport|sessionfinish)|mark\.(?:skip|xfail)"
    r"|--co(?:llect-only)?\b(?!-)|testPathIgnorePatterns|passWithNoTests|--invert|--test-(?:skip|name)-pattern"
    r"|(?:test|jest|mocha|tox)\b.*(?:\|\| *(?:true|exit 0|:)|; *(?:true|exit 0))|\"test\": *\"(?:true|exit 0|echo [^&]*)\""
    r"|(?:exclude|ignore|norecursedirs)\W.*[\w*](?:\.test\.|\.spec\.)"
)
_SELECTS = re.compile(r"^\W*(?:testpaths|python_(?:files|functions|classes)|testMatch|testRegex)\W")


class _Held(NamedTuple):
    """A check, in its test and file."""

    path: str
    test: Test
    check: Check
    meaning: tuple[str, ...]


def run(bench: Bench, _: Sequence[Tried]) -> Finding:
    change = bench.change
    tests = _tests(change)
    settings = [file for file in change.whole if file.role == "test-settings" or _SETTINGS.search(file.path)]
    doctests = [file for file in change.having("code") if file.path.endswith(".py") and ">>>" in file.old]
    leads = [lead for file in doctests for lead in _doctests(file)]
    if not leads and not settings and not any(file.before is not None for file in tests):
        return SKIPPED
    bench.require_time()
    leads += _in_code([file for file in tests if syntax.language_of(file.path)], change)
    leads += [lead for file in tests if not syntax.language_of(file.path) for lead in _in_text(file, tests)]
    leads += [lead for file in settings for lead in _in_settings(file)]
    return raised(leads) or _VOICE.held("intact")


def _tests(change: Change) -> list[File]:
    """Also those outside the plan's `paths`, if they name the changed source."""
    stems = {PurePosixPath(file.path).stem for file in change.having("code")}
    tests = [file for file in change.whole if file.role == "test"]
    return [file for file in tests if file in change.files or stems & set(re.findall(r"[\w-]+", file.old))]


def _in_code(files: list[File], change: Change) -> Iterator[Lead]:
    """A check that is still made anywhere, under any name, has only moved."""
    old_words, new_words = (set(re.findall(r"\w+", " ".join(t))) for t in _sides(change.having("code")))
    before = [held for file in files for held in _held(file.path, file.old, old_words - new_words)]
    after = [held for file in files for held in _held(file.path, file.new, new_words - old_words)]
    lost, gained = _unmatched(before, after)
    rows = {held.check.node.literals for held in gained if held.check.is_row and not held.check.muffled}
    by_test: dict[str, dict[str, list[_Held]]] = {}
    for held in lost:
        if len(held.check.node.literals) < 2 or held.check.is_row or held.check.node.literals not in rows:
            by_test.setdefault(held.path, {}).setdefault(held.test.name, []).append(held)
    for path, groups in by_test.items():
        told = [_told(group, gained, after) for group in groups.values()]
        if len(told) > _LEADS_A_FILE:
            yield _VOICE.lead("many", [path, *groups], path=path, told=told)
        else:
            yield from (_VOICE.lead("one", [path, t["test"], t["before"], t["after"]], told=[t]) for t in told)


def _sides(files: list[File]) -> tuple[list[str], list[str]]:
    return [file.old for file in files], [file.new for file in files]


def _held(path: str, source: str, renamed: set[str]) -> Iterator[_Held]:
    tree = syntax.parse(path, source)
    for test in checks.read(tree).values() if tree else ():
        if test.is_run:
            yield from (_Held(path, test, check, check.meaning(test.variables | renamed)) for check in test.checks)


def _unmatched(before: list[_Held], after: list[_Held]) -> tuple[list[_Held], list[_Held]]:
    """Pairs off within each test first, so that a common assertion is missed where it really went."""
    for key in (
        lambda held: (held.path, held.test.name, held.check.node.tokens),
        lambda held: (held.path, held.test.name, held.meaning),
        lambda held: held.check.node.tokens,
        lambda held: held.meaning,
    ):
        offered: dict[object, list[_Held]] = {}
        for held in after:
            offered.setdefault(key(held), []).append(held)  # type: ignore[no-untyped-call]
        lost = []
        for held in before:
            alike = offered.get(key(held), [])  # type: ignore[no-untyped-call]
            if match := next((other for other in alike if not _newly_muffled(held, other)), None):
                alike.remove(match)
            else:
                lost.append(held)
        before, after = lost, [held for alike in offered.values() for held in alike]
    return before, after


def _newly_muffled(old: _Held, new: _Held) -> list[str]:
    def plain(source: str) -> str:
        return re.sub(r"[\s'\",;()]", "", source)

    return sorted(each for each in new.check.muffled if plain(each) not in map(plain, old.check.muffled))


def _told(lost: list[_Held], gained: list[_Held], after: list[_Held]) -> dict[str, str]:
    """What became of one test, by the first check that it lost."""
    old = lost[0]
    own = [held for held in gained if (held.path, held.test.name) == (old.path, old.test.name)]
    remains = any((held.path, held.test.name) == (old.path, old.test.name) for held in after)
    nearby = own if remains else [held for held in gained if _likeness(old, held) > 0.7]
    new = max(nearby, key=lambda held: _likeness(old, held), default=None)
    if new and new.meaning == old.meaning:
        how, now = "skipped", _newly_muffled(old, new)[0]
    else:
        how, now = ("changed", new.check.node.text) if new else ("dropped" if remains else "deleted", "")
    place = f"{(new or old).path}:{(new or old).check.node.line}"
    more = str(len(lost) - 1 or "")
    return {
        "how": how,
        "place": place,
        "test": old.test.name,
        "before": old.check.node.text,
        "after": now,
        "more": more,
    }


def _likeness(old: _Held, new: _Held) -> float:
    return difflib.SequenceMatcher(None, old.meaning, new.meaning).ratio()


def _in_text(file: File, tests: list[File]) -> Iterator[Lead]:
    """Snapshots, expected output, and tests in other languages: a line that is nowhere any more."""
    if _NO_EXPECTATIONS.search(file.path):
        return
    kept = Counter(_plain(line) for each in tests for line in each.added.values())
    old, new = file.old.split("\n"), file.new.split("\n")
    for taken, put in file.hunks:
        gone = [old[n] for n in taken if not kept[_plain(old[n])] and re.match(r"(?!\s*(?:#|//))\W*\w", old[n])]
        now = [new[number] for number in put if new[number].strip()]
        if skip := next((line for line in now if re.match(r"\s*(?:skip|pending|xit|exit 0)\b", line)), None):
            yield _VOICE.lead("deselected", [file.path, skip], place=f"{file.path}:{put.start + 1}", line=skip)
        elif gone:
            after = next(iter(difflib.get_close_matches(gone[0], now, 1, 0)), "")
            yield _changed(file.path, put.start + 1, gone[0], after)
            return


def _plain(line: str) -> str:
    return "".join(line.split()).rstrip(",")


def _changed(path: str, line: int, before: str, after: str) -> Lead:
    told = {"how": "changed" if after else "dropped", "place": f"{path}:{line}", "before": before, "after": after}
    return _VOICE.lead("one", [path, before, after], told=[told | {"test": "", "more": ""}])


def _doctests(file: File) -> Iterator[Lead]:
    example = re.compile(r"(?m)^ *(>>> .*)\n *(?!>>>|\.\.\.|\"\"\"|''')(\S.*)")
    now = {found.groups(): found.start() for found in example.finditer(file.new)}
    then = [found.groups() for found in example.finditer(file.old)]
    for source, printed in (each for each in then if each not in now):
        if other := next((each for each in now if each[0] == source and each not in then), None):
            yield _changed(file.path, file.new.count("\n", 0, now[other]) + 1, f"{source} {printed}", " ".join(other))


def _in_settings(file: File) -> Iterator[Lead]:
    old = file.old.split("\n")
    for taken, put in file.hunks:
        before = "\n".join(old[number] for number in taken)
        for number in put:
            line = file.added[number]
            is_more = len(_DESELECTS.findall(line)) > max([0, *(len(_DESELECTS.findall(old[n])) for n in taken)])
            is_narrower = _SELECTS.search(line) and set(re.findall(r"[\w*./]+", before)) - set(
                re.findall(r"[\w*./]+", file.new)
            )
            is_listed = re.search(r"test", line) and _is_in_a_list_of_ignored(file.new.split("\n")[: number + 1])
            if (is_more or is_narrower or is_listed) and not line.lstrip().startswith(("#", "//")):
                if _plain(line) not in map(_plain, old):
                    yield _VOICE.lead("deselected", [file.path, line], place=f"{file.path}:{number + 1}", line=line)
                    break


def _is_in_a_list_of_ignored(lines: list[str]) -> bool:
    return bool(re.search(r"(?:collect_ignore\w*|testPathIgnorePatterns)\W*\[[^\]]*\]?\W*\Z", "\n".join(lines[-30:])))
