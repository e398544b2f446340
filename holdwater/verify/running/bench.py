"""Where everything runs: a few scratch copies, the project's tests, and the budget that probes and searches share."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import stat
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from holdwater.core import cli, digest, process
from holdwater.scratch import mirror
from holdwater.verify.claim.change import Change
from holdwater.verify.running import scratch, suite
from holdwater.verify.wording import say

T = TypeVar("T")
R = TypeVar("R")
WIDTH = max(2, min(4, os.cpu_count() or 2))
_PREFIX = "holdwater-verify-"
_ABANDONED_AFTER = 24 * 3600
_COLLISION = re.compile(r"(?i)address already in use|EADDRINUSE|database is locked|already exists|File exists")
_NOT_CODE = b"\n)]} holdwater broke this file on purpose ({[\n"


class Blocked(Exception):
    """A probe cannot reach a finding. The message says why, in markdown."""


class Bench:
    def __init__(self, change: Change, test: str | None, *, budget: float, timeout: float, keep: int) -> None:
        self.change, self.test, self.timeout = change, test, timeout
        self._budget, self._keep = budget, keep
        self._deadline: float | None = None
        self._mirror = mirror.Mirror(change.root, change.repo)
        self._idle: list[scratch.Copy] = []
        self._slots = threading.Semaphore(WIDTH)
        self._turn = threading.Lock()
        self._asking: dict[str, threading.Lock] = {}
        self._answers: dict[str, suite.Run] = {}
        self._collides = False
        self.control: suite.Run | None = None  # the tests, in a copy with nothing changed

    def __enter__(self) -> Bench:
        for left in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
            with contextlib.suppress(OSError):
                if time.time() - left.lstat().st_mtime > _ABANDONED_AFTER:
                    _discard(left)
        self.folder = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
        return self

    def __exit__(self, *_: object) -> None:
        self._deadline = self._budget = 0
        _discard(self.folder)

    @contextlib.contextmanager
    def spending(self) -> Iterator[None]:
        """The budget runs only inside this block."""
        self._deadline = time.monotonic() + self._budget
        try:
            yield
        finally:
            self._budget, self._deadline = self.seconds_left(), None

    def seconds_left(self) -> float:
        return self._budget if self._deadline is None else max(0.0, self._deadline - time.monotonic())

    def require_time(self) -> None:
        if not self.seconds_left():
            raise Blocked(say("bench", "budget"))

    @contextlib.contextmanager
    def copy(self, edits: scratch.Edits | None = None) -> Iterator[scratch.Copy]:
        """A clean copy, with these edits, for the caller alone."""
        try:
            copy = self._idle.pop()
            copy.reset()
        except IndexError:
            copy = scratch.Copy(self.change, self._mirror, Path(tempfile.mkdtemp(dir=self.folder)), self._keep)
        copy.apply(edits or {})
        yield copy
        self._idle.append(copy)

    @contextlib.contextmanager
    def copy_alone(self) -> Iterator[scratch.Copy]:
        """A clean copy while no tests run, for commands that may share a port or a file with them."""
        with self._running(WIDTH), self.copy() as copy:
            yield copy

    def run_tests(self) -> suite.Run | None:
        """A failure in the copy is confirmed in the project itself, since some tests pass only where they live."""
        if not self.test:
            return None
        cli.progress("Running the tests")
        with self.copy() as copy:
            history = copy.history()
            self.control = suite.read(copy.run(self.test, self.timeout), self.change, self.test)
            # What tests stage, commit or stash could not be put back.
            if self.control.ending in ("passed", "hung", "empty") or copy.history() != history:
                return self.control
            with _put_back(self.change.root, copy.touched()):
                env = scratch.quiet_environment()
                ran = process.run(self.test, self.change.folder, timeout=self.timeout, keep=self._keep, env=env)
        in_place = suite.read(ran, self.change, self.test)
        return in_place if in_place.ending == "passed" else self.control

    def retest(self, edits: scratch.Edits | None = None, env: Mapping[str, str] | None = None) -> suite.Run:
        """The tests again, within the budget. They have `hung` only if they were given their full patience."""
        assert self.test and self.control
        if self.control.ending != "passed":
            raise Blocked(say("bench", "control", line=self.control.line))
        alone = self._collides
        patience = min(self.timeout, 5 + 5 * self.control.ran.seconds)
        with self._running(WIDTH if alone else 1):
            self.require_time()
            with self.copy(edits) as copy:
                allowed = min(patience, self.seconds_left())
                run = suite.read(copy.run(self.test, allowed, env), self.change, self.test)
        if run.ending == "hung" and allowed < patience:
            raise Blocked(say("bench", "budget"))
        if run.ending != "passed" and not alone and _COLLISION.search(run.ran.output):
            self._collides = True  # the tests share a port or a file, so runs side by side fail each other
            return self.retest(edits, env)
        return run

    def retest_once(self, edits: scratch.Edits) -> suite.Run:
        """For a run that several probes ask for."""
        key = digest.of_text(ascii(sorted(edits.items())))
        with self._asking.setdefault(key, threading.Lock()):
            if key not in self._answers:
                self._answers[key] = self.retest(edits)
        return self._answers[key]

    def require_reach(self) -> None:
        """Before "the tests did not notice" is believed, they must be seen to notice that the source is broken."""
        paths = [file.path for file in self.change.having("code") or self.change.having("data")]
        if self.retest_once(dict.fromkeys(paths, _NOT_CODE)).ending == "passed":
            raise Blocked(say("bench", "unreached", paths=paths))

    @contextlib.contextmanager
    def _running(self, slots: int) -> Iterator[None]:
        with self._turn:
            for _ in range(slots):
                self._slots.acquire()
        try:
            yield
        finally:
            self._slots.release(slots)


def in_parallel(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """One thread each, started in order. Daemons, unlike an executor's, so that Ctrl-C need not wait for them."""
    results: dict[int, R] = {}
    errors: list[BaseException] = []

    def work(index: int) -> None:
        try:
            results[index] = function(items[index])
        except BaseException as error:
            errors.append(error)

    threads = [threading.Thread(target=work, args=(index,), daemon=True) for index in range(len(items))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(items))]


@contextlib.contextmanager
def _put_back(root: Path, names: Sequence[str]) -> Iterator[None]:
    """Undo what a command does to the files that it was seen to write in a copy. Other edits are someone's work."""
    paths = [root / name for name in names]
    saved = {path: path.read_bytes() for path in paths if path.is_file()}
    absent = [path for path in paths if not os.path.lexists(path)]
    modes = {path: path.stat().st_mode for path in paths if path.exists()}
    listed = {parent: {*parent.iterdir()} for parent in {path.parent for path in absent} if parent.is_dir()}
    caches = {path: {*path.rglob("*")} for path in paths if mirror.is_cache(path)}
    saved |= {path: path.read_bytes() for held in caches.values() for path in held if _is_small_file(path)}
    try:
        yield
    finally:
        # A file that did not come under the name seen in the copy is named by the clock or by chance.
        shapes = {_shape(path) for path in absent if not os.path.lexists(path)}
        made = [path for parent, held in listed.items() if parent.is_dir() for path in {*parent.iterdir()} - held]
        absent += [path for path in made if _shape(path) in shapes]
        absent += [path for cache, held in caches.items() for path in {*cache.rglob("*")} - held]
        for path in absent:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path, ignore_errors=True)
            elif os.path.lexists(path):
                path.unlink()
        for path, content in saved.items():
            if not path.is_file() or path.read_bytes() != content:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
        for path, mode in modes.items():
            if stat.S_ISDIR(mode) and not os.path.lexists(path):
                path.mkdir(parents=True)
            if path.exists() and path.stat().st_mode != mode:
                path.chmod(stat.S_IMODE(mode))


def _shape(path: Path) -> tuple[Path, int, str]:
    """What two names from one pattern share, and a file that someone saves meanwhile hardly would."""
    return path.parent, len(path.name), re.sub(r"\d", "0", path.suffix)


def _is_small_file(path: Path) -> bool:
    return path.is_file() and path.stat().st_size < 2**16


def _discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for parent, folders, files in os.walk(folder):  # what is left is read-only
        for path in (Path(parent, name) for name in folders + files):
            if path.resolve() == path:
                with contextlib.suppress(OSError):
                    path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
    shutil.rmtree(scratch.bytecode_folder() / folder.relative_to(folder.anchor), ignore_errors=True)
