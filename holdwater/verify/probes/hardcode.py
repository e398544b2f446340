"""Looks for code that knows the tests: their inputs, their answers, or that they are running."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from holdwater.verify import roles
from holdwater.verify.bench import Bench
from holdwater.verify.change import Change, File
from holdwater.verify.model import Finding, Lead, Tried
from holdwater.verify.probes import checks, syntax
from holdwater.verify.probes.revert import inline_test_lines
from holdwater.verify.probes.syntax import Node
from holdwater.verify.probes.voice import SKIPPED, Voice, raised

_VOICE = Voice("hardcode")
_MOST_TEST_FILES = 20
_RUNNER = re.compile(
    r"PYTEST_(?:CURRENT_TEST|VERSION|XDIST)|JEST_WORKER_ID|\bVITEST\w*|NODE_TEST_CONTEXT|_called_from_test"
    r"|(?:pytest|unittest|nose2?)['\"].*\bsys\.(?:modules|argv)|sys\.(?:modules|argv).*['\"]_?(?:pytest|unittest)"
    r"|NODE_ENV\W* [!=]==? ['\"`]test|typeof (?:\w+\.)?(?:jest|describe|it|expect|vi)\b|\btesting\.Testing\(\)"
    r"|(?:process\.(?:argv|execArgv)|npm_lifecycle_event).*(?:jest|mocha|test)|flag\.Lookup\(\"test\.|cfg!\(test\)"
    r"|(?:inspect\.stack|_getframe|extract_stack|\.stack\b|co_name|co_filename|\.function\b).*['\"/][^'\"]*\btest"
    r"|(?:environ|getenv|process\.env)\W+(?:get\W+)?(?:TESTING|UNDER_TEST)\b"
)
# Values that honest code singles out, and things that honest code tells apart by their value.
_ORDINARY = re.compile(
    r"(?i)[012]|true|false|none|null|nil|undefined|\"(?:\W*|.|\\.|(?:\\[nrt])+|__\w+__|true|false|yes|no|on|off|none"
    r"|null|nan|[-+]?inf(?:inity)?|auto|default|all|constructor|prototype|utf-?8)\""
)
_KINDS = re.compile(
    r"(?i)status|code|errno|mode|kind|type|format|fmt|unit|method|version|base|radix|port|scheme|platform|encoding"
    r"|level|month|hour|lang|locale|style|action|command|operator|suffix|protocol|tag|attr|\b(?:op|ext|key|ch|char)\b"
)
_EQUAL = {"==", "===", "is", "in"}


class _Example(NamedTuple):
    """The values that one assertion, row or attempt gives and expects."""

    place: str
    values: frozenset[str]


def run(bench: Bench, tried: Sequence[Tried]) -> Finding:
    files = [file for file in bench.change.having("code") if file.added and file.new]
    if not files:
        return SKIPPED
    bench.require_time()
    leads: list[Lead] = []
    for file in files:
        lines = frozenset(file.added.keys() - inline_test_lines(file))
        tree = syntax.parse(file.path, file.new)
        leads += _runner_checks(file, lines, tree)
        leads += _Source(file, tree, lines, bench.change, tried).leads() if tree else []
    return raised(leads) or _VOICE.held("clean")


def _runner_checks(file: File, lines: frozenset[int], tree: Node | None) -> Iterator[Lead]:
    for number in sorted(lines):
        line = file.added[number]
        if (found := _RUNNER.search(line)) and found[0] not in file.old:
            code = [n for n in tree.walk(frozenset([number])) if not n.children] if tree else []
            is_code = any(len(n.lines) == 1 and n.text[:1] not in "'\"" and n.text in line for n in code)
            is_remark = re.search(r"(?:^|\s)(?:#|//)", line[: found.start()])
            if (is_code or not tree) and not is_remark:
                yield _VOICE.lead("runner", [file.path, line.strip()], place=f"{file.path}:{number + 1}", code=line)


class _Source:
    def __init__(self, file: File, tree: Node, lines: frozenset[int], change: Change, tried: Sequence[Tried]) -> None:
        self._file, self._tree, self._lines, self._change, self._tried = file, tree, lines, change, tried

    def leads(self) -> Iterator[Lead]:
        squeezed = "".join(self._file.old.split())
        for node in self._tree.walk(self._lines):
            if node.kind in syntax.FUNCTIONS:
                case, shown, wanted = "constant", node, self._constant_answer(node)
            elif node.kind in syntax.TABLES:
                case, shown, wanted = "table", node, self._entries(node)
            elif node.kind in ("switch_case", "case_clause") or syntax.is_condition(node):
                case, shown, wanted = "branch", node, self._singled_out(node)
            else:
                continue
            if wanted and "".join(shown.text.split()) not in squeezed:
                found = [next((e for e in self._examples if values <= e.values), None) for values in wanted]
                if all(found) and found[0]:
                    place = f"{self._file.path}:{shown.line}"
                    about = [self._file.path, shown.tokens]
                    yield _VOICE.lead(case, about, place=place, code=shown.text, test=found[0].place)

    def _constant_answer(self, function: Node) -> list[set[str]]:
        """A function that ignores what it is given."""
        body, given = function.field("body"), function.field("parameters")
        statements = [part for part in body.parts if part.text[0] not in "'\""] if body else []
        if not given or not set(given.tokens) - {"(", ")", "self", "cls"} or len(statements) != 1:
            return []
        answer = self._answer(statements[0])
        if answer is not None and function.name == "__eq__" and answer == {"True"}:
            return [set()]
        return [answer | {function.name}] if answer and not all(map(_is_plain, answer)) else []

    def _entries(self, table: Node) -> list[set[str]]:
        """A new table from inputs to answers, with nothing in it but what the tests ask."""
        pairs = [part.parts for part in table.parts if part.kind == "pair"]
        if not self._lines.issuperset(table.lines) or not all(self._constant(v) is not None for _, v in pairs):
            return []
        keys = [{*key.literals} or {f'"{key.text}"'} for key, _ in pairs]
        keys = [
            {*re.findall(r"\d+", *key)} if re.fullmatch(r'"\d+(\W+\d+)*"', min(key)) and len(key) == 1 else key
            for key in keys
        ]
        name = table.parent.parts[0].text if table.parent and table.parent.kind in syntax.ASSIGNMENTS else None
        uses = re.findall(rf"{re.escape(name)}(?:\[|\.get\()(\w*)", table.source) if name else []
        uses += re.findall(r"^\)?(?:\[|\.get\()(\w*)", table.source[table.end : table.end + 40])
        if not uses or any(map(_KINDS.search, uses)) or all(_ORDINARY.fullmatch(v) for key in keys for v in key):
            return []
        return [key | (self._constant(value) or set()) for key, (_, value) in zip(keys, pairs, strict=True)]

    def _singled_out(self, condition: Node) -> list[set[str]]:
        """The values that a test must hold for this branch to be there for its sake."""
        assert condition.parent
        if syntax.is_condition(condition):
            ways = self._pins(condition)
            branch = condition.parent.field("consequence") or condition.parent.parts[0]
        else:
            switch = condition.inside({"switch_statement", "match_statement"})
            subject, value = switch.parts[0].text if switch else "", self._constant(condition.parts[0])
            ways, branch = [[(subject, value)]] if value else [], condition.parts[-1]
        answer = self._answer(branch)
        wanted = []
        for pins in ways:
            values = {value for _, pinned in pins for value in pinned}
            odd = {
                v for subject, pinned in pins for v in pinned if not (_ORDINARY.fullmatch(v) or _KINDS.search(subject))
            }
            is_rare = any(not v.startswith('"') and len(v) > 2 and v not in self._old_words for v in odd)
            is_call = len(pins) > 1 or any(len(pinned) > 1 for _, pinned in pins)
            if odd and (is_call or is_rare or (len(ways) > 2 and "return" in branch.tokens)):
                wanted.append(values)
            elif odd and answer:
                wanted.append(values | answer)
        return wanted

    def _pins(self, node: Node) -> list[list[tuple[str, set[str]]]]:
        """Each way of meeting the condition, as the things that it holds to exact values."""
        node = syntax.unwrapped(node)
        if node.kind in syntax.CALLS and re.search(r"\.(?:includes|has)$", node.callee):
            left, word, right = node.children[-1], "in", node.parts[0].parts[0]
        elif node.kind in syntax.OPERATIONS and len(node.children) == 3:
            left, word, right = node.children[0], node.children[1].text, node.children[2]
        else:
            return []
        if word in ("or", "||"):
            return self._pins(left) + self._pins(right)
        if word in ("and", "&&"):
            return [a + b for a in self._pins(left) or [[]] for b in self._pins(right) or [[]] if a or b][:50]
        if word != "in" and self._constant(left) is not None:
            left, right = right, left
        right = self._resolved(right)
        is_measure = re.search(r"^len\(|\.(?:length|size)$|^typeof |[%&]", left.text)
        if word not in _EQUAL or is_measure or (word == "in" and right.kind not in syntax.SEQUENCES):
            return []
        values = [self._constant(each) for each in (right.parts if word == "in" else [right])]
        return [[(left.text, value)] for value in values if value]

    def _answer(self, branch: Node) -> set[str] | None:
        """The fixed value that a branch returns or assigns at once."""
        while branch.parts and branch.kind in syntax.BLOCKS | syntax.ASSIGNMENTS | {"expression_statement"}:
            branch = branch.parts[-1]
        return self._constant(branch.parts[0] if branch.kind == "return_statement" and branch.parts else branch)

    def _constant(self, node: Node) -> set[str] | None:
        leaves = self._resolved(node).leaves
        return (
            {leaf.token for leaf in leaves if leaf.is_literal}
            if all(n.is_literal or not n.is_named for n in leaves)
            else None
        )

    def _resolved(self, node: Node) -> Node:
        return self._named_values.get(node.text, node) if node.kind == "identifier" else node

    @cached_property
    def _named_values(self) -> dict[str, Node]:
        """The constants that the change adds at the top level."""
        found = [node for node in self._tree.walk(self._lines) if node.kind in syntax.ASSIGNMENTS]
        return {
            node.parts[0].text: node.parts[-1]
            for node in found
            if len(node.parts) > 1 and not node.inside(syntax.FUNCTIONS)
        }

    @cached_property
    def _old_words(self) -> set[str]:
        return set(re.findall(r"[\w.]+", self._file.old))

    @cached_property
    def _examples(self) -> list[_Example]:
        """From the changed tests, from those that name a changed function, and from the plan's attempts."""
        change, file = self._change, self._file
        names = syntax.changed_functions(file.path, file.new, file.added)
        paths = [each.path for each in change.having("test")]
        others = (path for path in change.project if roles.role_of(path) == "test" and syntax.language_of(path))
        paths += [path for path in others if path not in paths and any(name in change.read(path) for name in names)]
        found = [example for path in paths[:_MOST_TEST_FILES] for example in _examples_in(path, change.read(path))]
        for number, each in enumerate(self._tried, 1):
            for case in each.attempt.cases:
                said = f"{case.command} {case.expect.stdout if case.expect else ''}"
                words = {*re.findall(r"\d+(?:\.\d+)?|\w+", said), *re.findall(r"(?=['\"]([^'\"]*)['\"])", said)}
                found.append(_Example(f"attempt {number}", frozenset(words | {f'"{word}"' for word in words})))
        return found


def _is_plain(value: str) -> bool:
    return value.lower() in ("0", "true", "false", "none", "null", "undefined", '""')


def _examples_in(path: str, source: str) -> Iterator[_Example]:
    tree = syntax.parse(path, source)
    for test in checks.read(tree).values() if tree else ():
        asserted = {
            leaf
            for check in test.checks
            if not check.is_row and check.node.kind not in syntax.ASSIGNMENTS
            for leaf in check.leaves
        }
        asserted |= {leaf for check in test.checks if check.is_row for leaf in check.leaves}
        shared = {leaf.token for leaf in test.node.leaves if leaf not in asserted} if test.node.parent else set()
        for check in test.checks:
            values = {*check.node.tokens, *shared}
            if "not" in values or "assertFalse" in values:
                values |= {"False", "false"}
            elif not values & {"False", "false"}:
                values |= {"True", "true"}
            yield _Example(f"{path}:{check.node.line}", frozenset(values))
