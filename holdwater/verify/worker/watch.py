"""Called by each watched function, inside the project's tests. It writes the call down as a script that repeats it.

The script is the test's own statement, after the earlier statements and the values that it depends on.
"""

from __future__ import annotations

import ast
import collections
import contextlib
import copy
import enum
import functools
import inspect
import json
import linecache
import os
import re
import sys
import threading
from collections.abc import Iterator
from io import FileIO
from os import makedirs
from time import thread_time
from types import FrameType, ModuleType
from typing import Any

_HERE = os.path.dirname(__file__)
_SECONDS, _EACH_LINE, _LONGEST = 3, 80, 3000  # of our own work; visits to one line of a test; characters of a script
_LATER = 3  # statements, which often look at what the call did
_ASSERTS = re.compile(r"(?i)(?:^|\.)_?assert|\braises$")
_ADVANCES = re.compile(r"\bnext\(|\.(?:pop|read|send)")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_visits: collections.Counter[object] = collections.Counter()
_busy = threading.Lock()
_state: dict[str, Any] = {"spent": 0.0, "last": None}


def entered(mark: str) -> None:
    if not _busy.acquire(blocking=False):  # a __repr__ that we called is not one that the tests did
        return
    started = thread_time()
    try:
        _visits[mark] += 1
        if _visits[mark] == 1:
            makedirs(mark, exist_ok=True)
            _write("root", [os.path.relpath(path) for path in sys.path if _is_ours(path) and os.path.isdir(path)])
        if _state["spent"] < _SECONDS:
            _write("call", [script for script in _scripts(sys._getframe(1)) if len(script) < _LONGEST])
    except Exception:  # the tests must not notice us
        pass
    finally:
        _state["spent"] += thread_time() - started
        _busy.release()


def _write(key: str, values: list[str]) -> None:
    for value in values:
        with FileIO(os.path.join(_HERE, "calls.jsonl"), "a") as file:
            file.write(json.dumps({key: value}).encode() + b"\n")


@functools.lru_cache(None)
def _job() -> Any:
    with FileIO(os.path.join(_HERE, "job.json")) as file:
        return json.loads(file.read())


@functools.lru_cache(None)
def _is_ours(path: str) -> bool:
    return os.path.realpath(path).startswith(_job()["copies"]) and path != _HERE and "site-packages" not in path


@functools.lru_cache(None)
def _is_test(path: str) -> bool:
    return path.startswith("<doctest") or (_is_ours(path) and any(path.endswith(f"/{end}") for end in _job()["tests"]))


def _scripts(frame: FrameType | None) -> Iterator[str]:
    """From the nearest test function, and from each public function between it and here."""
    between = []
    while frame and not (
        _is_test(frame.f_code.co_filename) and frame.f_code.co_name[:2] not in ("<l", "<g", "<d", "<s")
    ):
        between.append(frame)
        frame = frame.f_back
    caller = frame or between[0]
    site, now = (caller.f_code, caller.f_lineno), (caller, caller.f_lineno, *map(id, caller.f_locals.values()))
    if now == _state["last"] or _visits[site] >= _EACH_LINE:
        return
    _state["last"] = now
    _visits[site] += 1
    if frame:
        yield from _from_source(
            frame,
            {
                name: value
                for each in between
                if _is_test(each.f_code.co_filename)
                for name, value in each.f_locals.items()
            },
        )
    for each in between:
        with contextlib.suppress(LookupError, RecursionError):
            yield _direct(each)


def _direct(frame: FrameType) -> str:
    code, imports = frame.f_code, set[str]()
    if code.co_name[0] in "_<" or not _is_ours(code.co_filename) or not callable(frame.f_globals[code.co_name]):
        raise LookupError
    given, names = inspect.getargvalues(frame), code.co_varnames[: code.co_argcount]
    values = [*(given.locals[name] for name in names), *given.locals.get(given.varargs or "", ())]
    named = {name: given.locals[name] for name in given.args[len(names) :]} | given.locals.get(given.keywords or "", {})
    words = [_source(value, imports) for value in values] + [f"{k}={_source(v, imports)}" for k, v in named.items()]
    call = f"{code.co_name}({', '.join(words)})"
    imports.add(f"from {frame.f_globals['__name__']} import {code.co_name}")
    if code.co_flags & inspect.CO_COROUTINE:
        call, imports = f"asyncio.run({call})", imports | {"import asyncio"}
    return "\n".join([*sorted(imports), call])


def _source(value: Any, imports: set[str]) -> str:
    """An expression for the value. Raises LookupError if none is known."""
    kind = type(value)
    if kind in (list, tuple, set) and 0 < len(value) < 200:
        members = ", ".join(_source(member, imports) for member in value)
        return {list: "[%s]", tuple: "(%s,)", set: "{%s}"}[kind] % members
    if kind is dict:
        return "{" + ", ".join(f"{_source(k, imports)}: {_source(v, imports)}" for k, v in value.items()) + "}"
    if isinstance(value, enum.Enum):
        return f"{_source(kind, imports)}.{value.name}"
    if isinstance(value, ModuleType):
        imports.add(f"import {value.__name__}")
        return value.__name__
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", "<")
    if callable(value) and module and "<" not in name and not inspect.ismethod(value):
        imports |= set() if module == "builtins" else {f"from {module} import {name.partition('.')[0]}"}
        return name
    shown = re.sub(r"^-?(inf|nan)$", r"float('\g<0>')", repr(value).strip("<>"))
    if kind.__module__ != "builtins" and re.match(r"[\w.]+\(.*\)$", shown):
        imports.add(
            f"import {shown.partition('.')[0]}"
            if re.match(r"\w+\.", shown)
            else f"from {kind.__module__} import {kind.__name__}"
        )
    elif kind.__module__ != "builtins" or repr(value).startswith("<"):
        raise LookupError
    return shown


class _Detached(ast.NodeTransformer):
    """Makes a test's statements stand outside its class and its event loop."""

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        is_own = getattr(node.value, "id", "") == "self" and not _ASSERTS.search(node.attr)
        return ast.copy_location(ast.Name(f"self_{node.attr}", node.ctx), node) if is_own else self.generic_visit(node)

    def visit_Await(self, node: ast.Await) -> ast.AST:
        run = ast.Attribute(ast.Name("asyncio", ast.Load()), "run", ast.Load())
        return ast.Call(run, [self.visit(node.value)], [])


@functools.lru_cache(None)
def _tree(source: str) -> ast.Module:
    return ast.parse(source)


@functools.lru_cache(None)
def _around(source: str, line: int) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """The statements that ran before this line, from setUp on; and the one on it, with those that follow."""
    before, after, set_up = list[ast.stmt](), list[ast.stmt](), list[ast.stmt]()
    node: Any = _tree(source)
    while blocks := [
        block
        for block in (getattr(node, name, ()) for name in ("body", "orelse", "finalbody"))
        if isinstance(block, list) and block and block[0].lineno <= line <= block[-1].end_lineno
    ]:
        index = max(number for number, each in enumerate(blocks[0]) if each.lineno <= line)
        if isinstance(node, ast.ClassDef):
            set_up = [s for each in node.body if re.match("(?i)set_?up", getattr(each, "name", "")) for s in each.body]  # type: ignore[attr-defined]
        before = [*(set_up if isinstance(node, _DEFINITIONS) else before), *blocks[0][:index]]
        node, after = blocks[0][index], blocks[0][index : index + 1 + _LATER]
    return [_Detached().visit(copy.deepcopy(each)) for each in before], [
        _Detached().visit(copy.deepcopy(each)) for each in after
    ]


def _from_source(frame: FrameType, inner: dict[str, Any]) -> Iterator[str]:
    source = "".join(linecache.getlines(frame.f_code.co_filename, frame.f_globals))
    before, statements = _around(source, frame.f_lineno)
    values = {**inner, **frame.f_locals}
    for index, statement in enumerate(statements):
        for last in _tried(statement):
            with contextlib.suppress(LookupError, RecursionError):
                steps = _needed(last, before + statements[:index])
                yield _script(steps, values, frame.f_globals, _tree(source))


def _tried(node: ast.AST) -> Iterator[ast.AST]:
    """What a statement does to the code under test, without the assertion around it."""
    inner: list[Any] = []
    if isinstance(node, ast.Call) and _ASSERTS.search(name := ast.unparse(node.func)):
        is_called = "aises" in name and len(node.args) > 1 + ("Regex" in name)
        called, *given = node.args[1 + ("Regex" in name) :] if is_called else [None]
        inner = (
            node.args[:2]
            if not called
            else [called]
            if isinstance(called, ast.Lambda)
            else [ast.Call(called, given, node.keywords)]
        )
    elif isinstance(node, ast.Compare):
        is_about_both = not isinstance(node.ops[0], (ast.Eq, ast.Is)) or type(node.left) is type(node.comparators[0])
        yield from [node] if is_about_both and not isinstance(node.comparators[0], ast.Constant) else []
        inner = [node.left, *node.comparators]
    elif isinstance(node, (ast.With, ast.BoolOp)):
        inner = getattr(node, "values", None) or getattr(node, "body", [])[:1]
    elif isinstance(node, (ast.Delete, ast.AugAssign)) or (isinstance(node, ast.Assign) and not _bound(node)) or isinstance(node, (ast.Call, ast.Attribute, ast.Subscript, ast.BinOp, ast.ListComp, ast.JoinedStr)):
        yield node
    elif not isinstance(node, _DEFINITIONS):
        inner = [getattr(node, name, None) for name in ("test", "iter", "value", "operand")]
        inner += [node.body] if isinstance(node, ast.Lambda) else []
    for each in inner:
        yield from _tried(each) if isinstance(each, ast.AST) else ()


@functools.lru_cache(None)
def _bound(node: ast.AST) -> set[str]:
    if isinstance(node, _DEFINITIONS):
        return {node.name}
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
    targets = getattr(node, "targets", [node.target] if isinstance(node, ast.AnnAssign) else [])
    return {
        n.id for each in targets for n in ast.walk(each) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    }


@functools.lru_cache(None)
def _read(node: ast.AST) -> set[str]:
    names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
    own = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    own |= (
        set()
        if isinstance(node, (ast.Assign, ast.AugAssign, ast.Delete))
        else {n.id for n in names if isinstance(n.ctx, ast.Store)}
    )
    return {name.id for name in names if isinstance(name.ctx, ast.Load) or isinstance(node, ast.AugAssign)} - own


def _needed(last: ast.AST, before: list[ast.stmt]) -> list[ast.AST]:
    """The earlier statements that make the objects which it uses, or may change them."""
    steps, wanted = [last], set(_read(last))
    made = {name for each in before if isinstance(each, (ast.Assign, ast.AnnAssign)) for name in _bound(each)}
    for statement in reversed(before):
        said = ast.unparse(statement)
        is_check = re.search(r"(?i)\bassert|\braises\b|\bwarns\b", said) and not isinstance(statement, _DEFINITIONS)
        found = [each for each in _tried(statement) if _ADVANCES.search(said)][:1] if is_check else [statement]
        for step in found:
            if _bound(step) & wanted or (not _bound(step) and _read(step) & wanted & made):
                steps.insert(0, step)
                wanted = wanted - _bound(step) | _read(step)
    return steps


def _script(steps: list[ast.AST], values: dict[str, Any], known: dict[str, Any], module: ast.Module) -> str:
    """With each name that the steps do not make: from the test's module as source, or else by its value."""
    top = {name: each for each in module.body for name in _bound(each) if isinstance(each, (ast.Assign, *_DEFINITIONS))}
    imports, lines, made = set[str](), list[str](), set[str]()

    def define(name: str) -> None:
        made.add(name)
        if name in top and name not in values:
            add(top[name])
        elif name.startswith("self_") and name not in values:
            lines.append(f"{name} = {_source(getattr(values['self'], name[5:], NotImplemented), imports)}")
        elif name in values or name in known or name == "asyncio":
            value = (
                values[name]
                if name in values
                else known.get(name) or __import__(name)
                if name == "asyncio"
                else known[name]
            )
            lines.extend([] if (said := _source(value, imports)) == name else [f"{name} = {said}"])

    def add(step: ast.AST) -> None:
        made.update(_bound(step) if isinstance(step, _DEFINITIONS) else ())
        for name in sorted(_read(step)):
            if name not in made:
                define(name)
        made.update(_bound(step))
        lines.append(ast.unparse(step))

    for step in steps:
        add(step)
    dotted = [a.name for each in module.body if isinstance(each, ast.Import) for a in each.names if "." in a.name]
    return "\n".join(
        [*sorted(imports | {f"import {name}" for name in dotted if name.partition(".")[0] in made}), *lines]
    )
