"""What a test file checks: each test's assertions and rows of data, and whatever keeps them from running."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from holdwater.verify.probes import syntax
from holdwater.verify.probes.syntax import Node

_CASE = re.compile(r"(?s)(?:\w+\.)?[xf]?(?:it|test|specify)(?:\.\w+)*(?:\s*[(`].*)?|\w+\.Run")
_GROUP = re.compile(r"(?s)(?:\w+\.)?[xf]?(?:describe|suite|context)(?:\.\w+)*(?:\s*[(`].*)?")
_ASSERTS = re.compile(
    r"(?i)assert|^(?:await )?expect|\bshould\b|\braises$|\bwarns$|^require\.|(?:^|[._])(?:check|verify|validate)"
    r"|^(?:t|st|tap)\.(?!(?:end|plan|test|skip|todo|log|comment|run|helper|parallel|teardown|timeout|mock)\b)"
    r"|^(?:eq_?|ok_?|(?:not)?(?:deep)?(?:strict)?equals?|throws|rejects|self\.fail|pytest\.fail)$"
)
_SKIP_MARK = re.compile(r"(?i)\b(?:skip\w*|xfail|expectedFailure|Disabled|ignore)\b")
_SKIP_CALL = re.compile(r"(?:^|\.)(?:skip|skipTest|xfail|importorskip|todo|exit|Skip|Skipf|SkipNow)$")
_SKIPPED_CASE = re.compile(r"^x|^[\w.]*\.(?:skip|skipIf|runIf|todo|fails|failing|fixme)\b")
_SKIP_OPTION = re.compile(r"\b(?:skip|todo)\s*(?::(?!\s*false)|[,}])")
_EXPECTED = re.compile(r"(?i)expect|want|^exp\b")
# The words in which test libraries differ while saying the same.
_EQUALS = re.compile(
    r"(?i)===?|(?:assert_?)?(?:deep|strict|list|dict|tuple|set|sequence|multiline)*(?:equals?|eq_?|is)"
    r"|to(?:Be|Equal|StrictEqual)|same|eql"
)
_FILLER = {"assert", "self", "expect", "t", "to", "deep", "pytest", "assertTrue", "ok", "await", ".", "(", ")"}
_SYNONYMS = {"assertRaises": ("raises",), "assertFalse": ("not",), "assertIsNone": ("None",), "assertIn": ("in",)}


@dataclass(frozen=True)
class Check:
    """An assertion, or a row of data. `muffled` holds the source of each skip or condition in its way."""

    node: Node
    is_row: bool
    muffled: frozenset[str]

    @cached_property
    def leaves(self) -> list[Node]:
        """Without the message of an `assert`."""
        return (self.node.parts[0] if self.node.kind == "assert_statement" else self.node).leaves

    def meaning(self, renamable: set[str]) -> tuple[str, ...]:
        """The same for two checks that differ only in layout, in test library, or in the names given."""
        words, places, equals = [], dict[str, int](), 0
        for leaf in self.leaves:
            equals += bool(_EQUALS.fullmatch(leaf.text)) or leaf.text == "assertIsNone"
            if leaf.text in renamable and leaf.text not in _FILLER:
                words.append(f"${places.setdefault(leaf.text, len(places))}")
            elif leaf.text not in _FILLER and not _EQUALS.fullmatch(leaf.text):
                words += _SYNONYMS.get(leaf.text, (leaf.token,))
        return (*words, "=" * bool(equals))


@dataclass(frozen=True)
class Test:
    """A test, or else a helper function or the file's top level, which may hold checks too."""

    name: str
    node: Node
    is_run: bool
    checks: tuple[Check, ...]

    @cached_property
    def variables(self) -> set[str]:
        return syntax.variables(self.node) if self.node.parent else set()


def read(tree: Node) -> dict[str, Test]:
    """By name. Of two Python functions with one name, only the later runs."""
    owned: dict[Node, list[Node]] = {}
    _gather(tree, tree, owned)
    focused = [node for node in owned if re.match(r"f(?:it|describe)$|[\w.]*\.only\b", node.callee)]
    tests: dict[str, Test] = {}
    for owner, nodes in owned.items():
        name = " > ".join(filter(None, map(_title, [*reversed([*owner.ancestors()]), owner])))
        while name in tests and owner.kind in syntax.CALLS:
            name += "'"
        marks = frozenset(_marks(owner, focused))
        found = [Check(node, is_row, marks | {*_guards(node, owner)}) for node, is_row in _checks(owner, nodes)]
        tests[name] = Test(name, owner, _is_run(owner), tuple(found))
    return tests


def _gather(node: Node, owner: Node, owned: dict[Node, list[Node]]) -> None:
    """Each node goes to the test, helper or group that most closely holds it."""
    for child in node.parts:
        function = child.field("definition") or child
        is_helper = function.kind in syntax.FUNCTIONS and function.name and not _is_function_like(owner)
        if is_helper or (_title(child) and child.kind in syntax.CALLS):
            owned.setdefault(function, [])
            _gather(child, function, owned)
        else:
            owned.setdefault(owner, []).append(child)
            _gather(child, owner, owned)


def _is_function_like(node: Node) -> bool:
    return node.kind in syntax.FUNCTIONS or bool(_CASE.fullmatch(node.callee))


def _title(node: Node) -> str:
    if node.kind in syntax.CALLS and (_CASE.fullmatch(node.callee) or _GROUP.fullmatch(node.callee)):
        arguments = node.children[-1].parts
        is_case = len(arguments) > 1 and (arguments[0].kind in syntax.STRINGS or arguments[-1].kind in syntax.FUNCTIONS)
        return arguments[0].text.strip("'\"`") if is_case else ""
    return node.name if node.kind in syntax.CLASSES | syntax.FUNCTIONS else ""


def _is_run(owner: Node) -> bool:
    """Whether a runner collects it, or its file calls it."""
    if owner.kind not in syntax.FUNCTIONS:
        return True
    if (holder := owner.inside(syntax.CLASSES)) and not re.search(r"^Test|Tests?$", holder.name):
        is_used = len(re.findall(rf"\b{re.escape(holder.name)}\b", owner.source)) > 1
        if not is_used and not holder.field("superclasses"):
            return False
    if re.match(r"(?i)test|setup|teardown", owner.name) or not owner.kind.endswith("definition"):
        return True
    is_fixture = owner.parent is not None and "fixture" in owner.source[owner.parent.start : owner.start][-200:]
    return is_fixture or len(re.findall(rf"\b{re.escape(owner.name)}\b", owner.source)) > 1


def _checks(owner: Node, nodes: list[Node]) -> Iterator[tuple[Node, bool]]:
    assertions = _outermost([node for node in nodes if _asserts(node)])
    if not assertions and re.match(r"(?i)test|it\b", owner.name or owner.callee):
        # It passes by not raising, or through a helper of any name.
        calls = [node for node in nodes if node.kind in syntax.CALLS and node.statement is node.parent]
        assertions = _outermost([node for node in calls if not _SKIP_CALL.search(node.callee)]) or [owner.children[0]]
    used = {leaf.text for node in assertions for leaf in node.leaves if leaf.kind == "identifier"}
    stated = {*assertions, *(node for node in nodes if _is_given(node, used))}
    for node in _outermost([node for node in nodes if node in stated or _is_table(node)]):
        yield from [(node, False)] if node in stated else ((row, True) for row in node.parts)
    if owner.children[0] in assertions:
        yield owner.children[0], False


def _asserts(node: Node) -> bool:
    if node.kind in syntax.CALLS:
        is_alone = node.parent is not None and re.search(
            r"statement|await|with_item|as_pattern|arrow", node.parent.kind
        )
        return bool(is_alone and _ASSERTS.search(re.sub(r"(?s)\(.*\)", "", node.callee)))
    return node.kind == "assert_statement"


def _is_given(node: Node, used: set[str]) -> bool:
    """An expected value with a name of its own, or a plain value that an assertion uses."""
    value = node.field("right", "value") if node.kind in syntax.ASSIGNMENTS else None
    if not value or node.parts[0].text not in used:
        return False
    return value.is_literal or bool(_EXPECTED.search(node.parts[0].text))


def _is_table(node: Node) -> bool:
    """Data that tests are run over: in a decorator, a loop, `.each`, or a variable."""
    if node.kind not in syntax.SEQUENCES or not node.parent or not node.literals:
        return False
    if node.parent.kind in ("for_statement", "for_in_statement", "composite_literal") or node.inside({"decorator"}):
        return not (node.parent.parts[0] is node and node.inside({"decorator"}) and len(node.parent.parts) > 1)
    is_each = re.match(r"\s*\.forEach", node.source[node.end : node.end + 20])
    is_each = is_each or re.search(r"\.(?:each|for)\s*\(\s*$", node.source[max(0, node.start - 30) : node.start])
    has_rows = all(row.kind in syntax.SEQUENCES | syntax.TABLES for row in node.parts)
    return bool(is_each) or (node.parent.kind in syntax.ASSIGNMENTS and has_rows)


def _outermost(nodes: list[Node]) -> list[Node]:
    chosen = set(nodes)
    return [node for node in nodes if chosen.isdisjoint(node.ancestors())]


def _marks(owner: Node, focused: list[Node]) -> Iterator[str]:
    """The skips on a test, and on the classes, groups and module around it."""
    around = [owner, *owner.ancestors()]
    if owner.kind in syntax.CALLS and focused and not any(n in around or owner in n.ancestors() for n in focused):
        yield focused[0].callee
    for node in around:
        if node.kind in syntax.CALLS and _title(node):
            yield from [node.callee] if _SKIPPED_CASE.search(node.callee) else []
            yield from (p.text for p in node.children[-1].parts if p.kind == "object" and _SKIP_OPTION.search(p.text))
        for part in node.parts:
            if part.kind in ("decorator", "modifiers") and _SKIP_MARK.search(part.text.partition("(")[0]):
                yield part.text
            elif part.kind == "expression_statement" and re.match(r"__test__ *= *F|pytestmark", part.text):
                yield from [part.text] if _SKIP_MARK.search(part.text) or part.text[0] == "_" else []


def _guards(check: Node, owner: Node) -> Iterator[str]:
    """The conditions and handlers around a check, and the early ways out before it."""
    for inner, node in zip([check, *check.ancestors()], check.ancestors(), strict=False):
        if node.kind == "if_statement" and (condition := node.field("condition")) and inner is not condition:
            yield f"if {condition.text}"
        elif node.kind == "try_statement" and inner is node.parts[0] and _swallows(node):
            yield "try"
        elif node.kind == "with_statement" and inner.kind == "block" and "suppress" in node.parts[0].text:
            yield node.parts[0].text
        elif node.kind in syntax.BLOCKS:
            is_own = node.inside(syntax.FUNCTIONS) and node.start >= owner.start
            earlier = (each for each in node.parts if each.end <= inner.start)
            yield from (each.text for each in earlier if _leaves_early(each, bool(is_own)))


def _swallows(node: Node) -> bool:
    handlers = [part.text for part in node.parts if part.kind in ("except_clause", "catch_clause")]
    wide = [text for text in handlers if re.match(r"catch|except *:|.*(?:AssertionError|\b(?:Base)?Exception)", text)]
    return any(not re.search(r"\b(?:raise|throw|fail|assert\w*|expect|done)\b", text) for text in wide)


def _leaves_early(statement: Node, may_return: bool) -> bool:
    if statement.kind == "if_statement" and (body := statement.field("consequence")):
        return any(_leaves_early(each, may_return) for each in (body.parts if body.kind in syntax.BLOCKS else [body]))
    if statement.kind in ("return_statement", "continue_statement", "raise_statement"):
        return "Skip" in statement.text if statement.kind == "raise_statement" else may_return
    return statement.kind == "expression_statement" and bool(_SKIP_CALL.search(statement.parts[0].callee))
