"""Starts a search in the project's own interpreter, lending it Hypothesis, and reads what it found."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
import json
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from holdwater.core import bundle, digest, environment, process, state, text
from holdwater.core.errors import BadInput
from holdwater.scratch.copies import Copy
from holdwater.verify.model import Attempt, Outcome, Tried
from holdwater.verify.running import obstacles
from holdwater.verify.running.bench import Bench
from holdwater.verify.wording import excerpt, masked, say

_WORKER = Path(__file__).parents[1] / "worker" / "__main__.py"
_LENT = ("hypothesis", "sortedcontainers", "exceptiongroup", "typing_extensions")
_STUCK = (-27, 155)  # ended by SIGPROF, as we and as a shell tell it
_TIME_TO_STOP = 2  # seconds past its share, after which the worker is killed
_LAUNCH = re.compile(
    r"(?:^|&& *)(?P<variables>(?:\w+=\S* +)*)(?:(?P<manager>(?:uv|poetry|pdm|pipenv|hatch) run) "
    r"|(?P<folder>[^\s\"']*[/\\])?(?:(?P<python>(?:python|pypy)[\d.]*(?:\.exe)?)|pytest)(?!\S))"
)


def run(attempt: Attempt, bench: Bench, copy: Copy, seconds: float, earlier: list[str]) -> Tried:
    assert attempt.search
    if not seconds:
        return Tried(attempt, "blocked", say("bench", "budget"), "")
    folder = Path(tempfile.mkdtemp(dir=bench.scratch.folder))
    job = dataclasses.asdict(attempt.search) | {"earlier": earlier, "seconds": seconds, "library": str(_library())}
    job["roots"] = _roots(copy)
    with contextlib.ExitStack() as stack:
        if _uses_old(attempt.search.ensure, attempt.search.example):
            if not bench.change.base:
                raise BadInput("`ensure` uses `old`, but there is no base to take it from.", "Give a `base`.")
            base = stack.enter_context(bench.copy({file.path: file.before for file in bench.change.whole}))
            job["old_roots"] = _roots(base)
        (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
        env = {"HYPOTHESIS_STORAGE_DIRECTORY": str(state.cache_folder() / "hypothesis"), "PYTHONHASHSEED": "0"}
        ran = copy.run(
            f"{_interpreter(bench)} {text.shell_words(str(_WORKER), str(folder))}", seconds + _TIME_TO_STOP, env
        )
    found = _last_word(folder / "progress.jsonl", copy)
    if "mistake" in found:
        message = f'The search "{masked(attempt.name)}" has a mistake: {masked(found["mistake"])}.'
        raise BadInput(message, "Mend the plan, then run again.")
    return _tried(attempt, found, ran, bench)


def _tried(attempt: Attempt, found: dict[str, Any], ran: process.Ran, bench: Bench) -> Tried:
    failure = found.get("failure")
    if not failure and found.get("calling") and not ran.timed_out:  # it died in the function: a crash, or stuck in C
        stuck = ran.code in _STUCK or "Timeout (" in ran.stderr
        failure = {**found["calling"], "how": "hung" if stuck else "crashed", "what": f"exit {ran.code}"}
    if missing := found.get("missing"):
        own = obstacles.is_own_module(missing, bench.change)
        if not own:
            return Tried(attempt, "blocked", say("attempt", "missing", line=f"No module named {missing}"), "")
    if refusal := failure and bench.scratch.wall.refusal(failure["what"]):
        return Tried(attempt, "blocked", say("attempt", "wall", line=refusal), "")
    outcome: Outcome = "broke" if failure else "held" if found.get("enough") else "blocked"
    if failure:
        line = masked(failure["line"])
        output = excerpt(f">>> {failure['call']}\n{failure['what']}", width=400)
        return Tried(attempt, outcome, say("search", failure["how"], line=line), output, line, failure["arguments"])
    if not found:
        reason = "budget" if ran.timed_out else "unstarted"
        return Tried(attempt, outcome, say("search", reason, counts=None), excerpt(ran.output))
    summary = say(
        "search", "held" if found.get("enough") else "budget", counts=found.get("counts"), search=attempt.search
    )
    return Tried(attempt, outcome, summary, excerpt(found.get("sample", "")))


def _last_word(progress: Path, copy: Copy) -> dict[str, Any]:
    """The worker appends what it knows as it goes, since it may be killed at any moment."""
    known: dict[str, Any] = {}
    for line in progress.read_text(encoding="utf-8").splitlines() if progress.exists() else ():
        with contextlib.suppress(ValueError):
            known |= json.loads(copy.as_original(line))
    return known


def _uses_old(ensure: str, example: dict[str, Any] | list[Any]) -> bool:
    names = {node.id for node in ast.walk(ast.parse(ensure)) if isinstance(node, ast.Name)}
    return "old" in names and not (isinstance(example, dict) and "old" in example)


def _roots(copy: Copy) -> list[str]:
    return [str(path) for path in (copy.folder, *copy.import_roots, copy.folder / "src")]


def _interpreter(bench: Bench) -> str:
    """The one that the tests name by path, else the project's virtual environment, else the first on the PATH."""
    launch = _LAUNCH.search(bench.test or "")
    variables, manager, folder, python = launch.groups("") if launch else ("", "", "", "")
    if manager:
        return f"{variables}{manager} python"
    if folder:
        return variables + folder + (python or "python")
    for place in (bench.change.folder, bench.change.root):
        for name in (".venv", "venv"):
            if os.path.exists(own := bundle.python_in(str(place / name))):
                return variables + text.shell_words(own)
    on_path = shutil.which("python3", path=environment.user_environment().get("PATH")) and os.name != "nt"
    return variables + (python or ("python3" if on_path else "python"))


def _library() -> Path:
    """Hypothesis and what it needs, as plain .py files that any Python from 3.10 can import."""
    from importlib import metadata

    try:
        lent = [metadata.distribution(name) for name in _LENT]
    except metadata.PackageNotFoundError:
        raise ModuleNotFoundError(name="hypothesis") from None
    # Hypothesis mines every module outside a site-packages for constants, and would otherwise read itself.
    library = state.cache_folder() / f"lent-{digest.of([each.version for each in lent])}" / "site-packages"
    if not library.exists():
        library.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=library.parent))
        for file in (file for each in lent for file in each.files or ()):
            if file.suffix in (".py", ".txt") and ".." not in file.parts and ".dist-info" not in file.parts[0]:
                (draft / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file.locate(), draft / file)
        with contextlib.suppress(OSError):  # another run was quicker
            draft.rename(library)
        shutil.rmtree(draft, ignore_errors=True)
    return library
