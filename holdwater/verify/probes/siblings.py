"""Searches the project for the expression that the fix removed. A bug that was copied is seldom fixed everywhere."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from holdwater.verify import roles
from holdwater.verify.bench import Bench
from holdwater.verify.change import Change, File
from holdwater.verify.model import Finding, Tried
from holdwater.verify.probes import syntax
from holdwater.verify.probes.syntax import Node
from holdwater.verify.probes.voice import SKIPPED, Voice, raised

_VOICE = Voice("siblings")
_EXPRESSIONS = syntax.OPERATIONS | syntax.CALLS | {"subscript", "subscript_expression", "regex", "new_expression"}
_EXPRESSIONS |= {"conditional_expression", "ternary_expression", "not_operator"}
_NOT_OURS = re.compile(r"(?:^|/)(?:_?vendor(?:ed)?|third_party|dist|build|examples?|bench\w*|perf)/|\.min\.js$")
_LEAST_WEIGHT = 4  # names, values and operators; `i + 1` and `len(x)` stand everywhere
_DISTINCT_WEIGHT = 7  # from here, an expression that stands twice was copied
_ALIKE, _ALIKE_IF_RENAMED = 0.5, 0.7
_LONGEST_EDIT = 4  # lines; in a rewrite, most of what goes was never wrong
_IDIOM = 6  # places; what stands more often is the project's way of writing


class _Removed(NamedTuple):
    path: str
    node: Node
    line: int  # where the fix is now


def run(bench: Bench, _: Sequence[Tried]) -> Finding:
    removed = [each for file in bench.change.having("code") for each in _removed(file)]
    if not removed:
        return SKIPPED
    leads, told = [], set[str]()
    for each in removed:
        bench.require_time()
        found = dict(_siblings(each, bench.change))
        if found.keys() - told and len(found) <= _IDIOM:
            told |= found.keys()
            values = {"fixed": f"{each.path}:{each.line}", "code": each.node.text, "found": found}
            leads.append(_VOICE.lead("left", [each.path, each.node.tokens], **values))
    return raised(leads) or _VOICE.held("none")


def _removed(file: File) -> Iterator[_Removed]:
    """The smallest telling expressions that an edit took out, and that its new lines do not hold."""
    before, after = syntax.parse(file.path, file.old), syntax.parse(file.path, file.new)
    if not before or not after or file.after is None:
        return
    added = "\0" + "\0".join(token for _, put in file.hunks for token in syntax.tokens_on(after, _around(put))) + "\0"
    for taken, put in file.hunks:
        if not put or len(taken) > _LONGEST_EDIT:
            continue
        was, now = _shape(syntax.tokens_on(before, taken)), _shape(syntax.tokens_on(after, put))
        gone = [
            node
            for node in before.walk(frozenset(taken))
            if node.kind in _EXPRESSIONS and len(node.lines) <= _LONGEST_EDIT and _weight(node) >= _LEAST_WEIGHT
            if "\0" + "\0".join(node.tokens) + "\0" not in added and not _is_renamed(node, file, was == now)
        ]
        inner = [node for node in gone if not any(node in other.ancestors() for other in gone)]
        yield from (_Removed(file.path, node, put.start + 1) for node in inner)


def _around(lines: range) -> range:
    return range(lines.start - _LONGEST_EDIT, lines.stop + _LONGEST_EDIT) if not lines else lines


def _is_renamed(node: Node, file: File, same_shape: bool) -> bool:
    """Only a variable's name has changed."""
    scope = node.inside(syntax.FUNCTIONS)
    names = syntax.variables(scope) & set(node.tokens) if scope and same_shape else set()
    return any(name not in re.findall(r"\w+", " ".join(file.added.values())) for name in names)


def _shape(tokens: Sequence[str]) -> list[str]:
    places: dict[str, int] = {}
    return [f"${places.setdefault(token, len(places))}" if token.isidentifier() else token for token in tokens]


def _weight(node: Node) -> int:
    if node.kind == "regex":
        return len(node.text) // 2
    telling = [leaf for leaf in node.leaves if leaf.text not in (*"()[]{}.", "self", "this")]
    return sum(1 + min(3, len(leaf.text) // 8) * leaf.is_literal for leaf in telling)


def _siblings(removed: _Removed, change: Change) -> Iterator[tuple[str, str]]:
    """Each place, with the code there."""
    node, family = removed.node, _family(removed.path)
    pattern = _anonymous(node)
    words = [token.strip('"') for token in pattern if re.fullmatch(r'"?\w+"?', token)]
    marks = [token for token in pattern if re.fullmatch(r"[^\w\"$]+", token)]
    for path in change.project:
        if _family(path) != family or roles.role_of(path) != "code" or _NOT_OURS.search(path):
            continue
        source = change.read(path)
        if not all(word in source for word in words + marks) or not (tree := syntax.parse(path, source)):
            continue
        key = min(words or marks, key=source.count)
        lines = frozenset(number for number, line in enumerate(source.split("\n")) if key in line)
        edited = next((file.added for file in change.whole if file.path == path), {})
        for other in tree.walk(lines):
            is_candidate = other.kind == node.kind and other.end - other.start < 4 * len(node.text) + 80
            if is_candidate and other.lines.start not in edited and _is_sibling(node, other, pattern):
                yield f"{path}:{other.line}", other.text


def _family(path: str) -> str | None:
    language = syntax.language_of(path)
    return "javascript" if language in ("typescript", "tsx") else language


def _is_sibling(node: Node, other: Node, pattern: list[str]) -> bool:
    if len(other.tokens) != len(pattern):
        return False
    if other.tokens == node.tokens:
        return _weight(node) >= _DISTINCT_WEIGHT or _likeness(node, other) >= _ALIKE
    return _anonymous(other) == pattern and _likeness(node, other) >= _ALIKE_IF_RENAMED


def _anonymous(node: Node, scope: Node | None = None) -> list[str]:
    """The tokens, with each variable numbered instead of named."""
    scope = scope or node.inside(syntax.FUNCTIONS)
    own, places = syntax.variables(scope) if scope else set(), dict[str, int]()
    return [
        f"${places.setdefault(leaf.text, len(places))}"
        if leaf.text in own and leaf.kind == "identifier"
        else leaf.token
        for leaf in node.leaves
    ]


def _likeness(node: Node, other: Node) -> float:
    """Of the code around the two: their statements and those next to them, whatever the variables are called."""
    return difflib.SequenceMatcher(None, _surroundings(node), _surroundings(other), autojunk=False).ratio()


def _surroundings(node: Node) -> list[str]:
    statement = node.statement
    block = [each for each in statement.parent.parts if each.text[0] not in "'\""] if statement.parent else []
    index = block.index(statement) if statement in block else 0
    near = block[max(0, index - 1) : index + 2] if node.inside(syntax.FUNCTIONS) else [statement]
    return [token[0] if token[0] == "$" else token for each in near for token in _anonymous(each)[:60]]
