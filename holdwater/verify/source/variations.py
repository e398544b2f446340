"""Other inputs for a Python script that calls the changed code: each has one or two of its values replaced."""

from __future__ import annotations

import ast
import itertools
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from holdwater.verify.worker import edges

_PIECES = ("\n", " ", "\xe9", "-", ".", ",", "0", "'", "\\", "_", "(", "#", "%", ":", "/")
_DISPLAYS = (ast.List, ast.Tuple, ast.Set, ast.Dict)
_PAIRS = 60


class Variation(NamedTuple):
    """An `odd` one has a value of another type, which no caller may ever pass."""

    script: str
    how: str = "as tested"
    odd: bool = False


class _Edit(NamedTuple):
    start: int
    end: int
    text: str
    how: str
    odd: bool = False


class Hints(NamedTuple):
    values: Sequence[Any]  # the numbers and words in the changed functions
    defaults: Mapping[str, Mapping[str, Any]]  # of each function's parameters


def of(script: str, hints: Hints) -> list[Variation]:
    """Each kind of change at each place once, before any of them twice."""
    source, draw = script.encode(), random.Random(0)
    places = [edits for edits in _places(ast.parse(script), source, hints) if edits]
    chosen = [[edit] for turn in itertools.zip_longest(*places) for edit in turn if edit]
    for number in range(_PAIRS if len(places) > 1 else 0):
        first, second = sorted(draw.choice(edits[:3]) for edits in draw.sample(places, 2))
        if first.end <= second.start:
            chosen.insert(len(places) + 3 * number, [first, second])
    found = [Variation(script), *_held_apart(script)]
    for edits in chosen:
        varied = source
        for edit in reversed(edits):
            varied = varied[: edit.start] + edit.text.encode(errors="backslashreplace") + varied[edit.end :]
        found.append(Variation(varied.decode(), edits[0].how, any(edit.odd for edit in edits)))
    return list({each.script: each for each in reversed(found)}.values())[::-1]


def _held_apart(script: str) -> Iterator[Variation]:
    """With the lists and mappings in variables, to see what becomes of them; and then the same call twice."""
    *steps, last = ast.parse(script).body
    lines = [ast.unparse(step) for step in steps]
    for call in [node for node in ast.walk(last) if isinstance(node, ast.Call)]:
        for index, given in enumerate(call.args):
            if isinstance(given, (ast.List, ast.Set, ast.Dict)):
                call.args[index] = ast.Name(name := f"given{len(lines) - len(steps) + 1}")
                lines.append(f"{name} = {ast.unparse(given)}")
    yield Variation("\n".join([*lines, ast.unparse(last)]), "apart")
    yield Variation("\n".join([*lines, ast.unparse(last), ast.unparse(last)]), "twice")


def _places(tree: ast.Module, source: bytes, hints: Hints) -> Iterator[list[_Edit]]:
    starts = [0, *itertools.accumulate(len(line) + 1 for line in source.split(b"\n"))]
    fixed = {part for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for part in ast.walk(node)}
    for node in (node for statement in reversed(tree.body) for node in ast.walk(statement)):
        if not isinstance(node, ast.expr) or node in fixed or isinstance(getattr(node, "ctx", None), ast.Store):
            continue
        start, end = (
            starts[node.lineno - 1] + node.col_offset,
            starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0),
        )
        others: Iterator[tuple[str, str, bool]] = iter(())
        if isinstance(node, ast.Constant):
            others = _values(node.value, hints.values)
        elif isinstance(node, _DISPLAYS):
            others = _collections(node)
        elif isinstance(node, ast.Call):
            others = _calls(node, hints.defaults)
        yield [_Edit(start, end, *other) for other in others]


def _values(value: Any, known: Sequence[Any]) -> Iterator[tuple[str, str, bool]]:
    alike: list[Any] = []
    odd: list[Any] = [None]
    if isinstance(value, bool):
        alike = [not value]
    elif edges.is_number(value):
        marks = [mark + step for mark in [*filter(edges.is_number, known), 1000, 10**6][:12] for step in (0, -1, 1)]
        alike = [type(value)(n) for n in (0, 1, -1, value + 1, value - 1, -value, 2, value * 10, value / 1000, *marks)]
        odd = [value + 0.5, float(value) if isinstance(value, int) else int(value), str(value), None]
    elif isinstance(value, str):
        alike, odd = (
            list(_texts(value, [word for word in known if isinstance(word, str)])),
            [value.encode(errors="replace"), None],
        )
    elif isinstance(value, bytes):
        alike = [b"", value[:1], value * 2, value + b"\n", value + b"\xff"]
    varied = (
        [(each, False) for each in alike[:3]] + [(each, True) for each in odd] + [(each, False) for each in alike[3:]]
    )
    for other, is_odd in (pair for pair in varied if repr(pair[0]) != repr(value)):
        text = re.sub(r"^-?(inf|nan)$", r"float('\g<0>')", repr(other))
        yield f"({text})" if text[0] == "-" else text, type(other).__name__ if is_odd or other else "empty", is_odd


def _texts(value: str, words: Sequence[str]) -> Iterator[str]:
    yield from (
        "",
        value[:1],
        value.swapcase(),
        f"{value}\n",
        f" {value}",
        value * 2,
        value[1:],
        value[:-1],
        value.upper(),
    )
    parts, draw = re.findall(r"\w+|\s+|.", value, re.DOTALL) or [""], random.Random(value)
    for _ in range(120):
        index, piece = draw.randrange(len(parts)), draw.choice([*words, *words, *_PIECES, *parts[:9]])
        here = parts[index]
        new = draw.choice(["", piece, piece, here + piece, piece + here, f"{here} {piece}", here * 2, here.swapcase()])
        yield "".join([*parts[:index], new, *parts[index + 1 :]]) if draw.random() < 0.9 else piece


def _collections(node: ast.List | ast.Tuple | ast.Set | ast.Dict) -> Iterator[tuple[str, str, bool]]:
    whole = ast.unparse(node)
    if isinstance(node, ast.Dict):
        members = [ast.unparse(ast.Dict([k], [v]))[1:-1] for k, v in zip(node.keys, node.values, strict=True)]
        form = "{%s}"
    else:
        members, form = [f"{ast.unparse(member)}, " for member in node.elts], "(%s)" if whole[0] == "(" else "[%s]"
        form = f"set({form})" if isinstance(node, ast.Set) else form
        yield f"iter({whole})", "iterator", False
    for chosen in ([], members[:1], members[::-1], members * 2, members[:-1], members[1:]):
        yield (
            form % ", ".join(each.removesuffix(", ") for each in chosen)
            if len(chosen) != 1 or form != "(%s)"
            else f"({chosen[0]})",
            "members" if chosen else "empty",
            False,
        )
    yield from ((f"{kind}({whole})", "container", True) for kind in ("tuple", "list", "set"))


def _calls(node: ast.Call, defaults: Mapping[str, Mapping[str, Any]]) -> Iterator[tuple[str, str, bool]]:
    """With an argument less, an iterator for one, or an option that the test left alone."""
    name, given = ast.unparse(node.func), [ast.unparse(each) for each in [*node.args, *node.keywords]]
    if name == "range":
        yield from ((f"{kind}({ast.unparse(node)})", "iterator", False) for kind in ("iter", "list"))
    if given:
        yield f"{name}({', '.join(given[:-1])})", "fewer", False
    for index in (
        index for index, each in enumerate(node.args) if isinstance(each, ast.Name) or given[index][0] in "'\""
    ):
        yield f"{name}({', '.join([*given[:index], f'iter({given[index]})', *given[index + 1 :]])})", "iterator", False
    for option, default in defaults.get(name.rpartition(".")[2], {}).items():
        others = [("0", "", True), ("1", "", True)] if default is None else itertools.islice(_values(default, ()), 3)
        for text, _, odd in others if option not in (each.arg for each in node.keywords) else ():
            yield f"{name}({', '.join([*given, f'{option}={text}'])})", "option", odd
