"""Runs every child process: in the user's environment, without our token, and never beyond its time."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from holdwater.core.environment import user_environment

GRACE = 3  # seconds between INT, on which git and hooks clean up, and KILL
BEAT = 0.25  # seconds between touches of a trace file

# A child in its own session outlives us if we are killed. This watcher then sees its input close, notes the time on
# the trace file, and ends the child's group.
_WATCHER = f"""
read -r _ && exit
[ -n "$2" ] && echo " orphaned" >> "$2"
kill -INT "-$1"
n=0
while [ $n -lt {GRACE * 10} ] && kill -0 "-$1"; do sleep 0.1; n=$((n + 1)); done
kill -KILL "-$1"
"""
# A traced child starts only on our word, which we give once its watcher is up.
_ON_OUR_WORD = ("/bin/sh", "-c", 'read -r _ && exec "$@" < /dev/null', "sh")


class Ran(NamedTuple):
    """How a command ended. Bytes that are not UTF-8 are kept as surrogates, so file names survive."""

    code: int
    stdout: str
    stderr: str
    seconds: float
    timed_out: bool

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.timed_out

    @property
    def output(self) -> str:
        return "\n".join(part.rstrip("\n") for part in (self.stdout, self.stderr) if part.strip())


def run(
    command: str | Sequence[str],
    cwd: Path,
    *,
    timeout: float | None,
    keep: int | None = None,
    env: Mapping[str, str | None] | None = None,
    stdin: bytes | None = None,
    watched: bool = True,
    trace: Path | None = None,
    attended: bool = False,
    grace: float = GRACE,
) -> Ran:
    """Run a string through the shell, or a list as it is.

    `env` is laid over the user's environment; None unsets. Past `keep` bytes, the middle of each stream is cut.
    A `watched` child is ended if we are killed, and `trace` then tells `wait_for_orphan` when that was; any other is
    left to finish. An `attended` child may prompt on the terminal, if there is one.
    """
    detached = not (attended and sys.stdin.isatty())
    has_watcher = watched and detached and os.name != "nt"
    if has_watcher and trace and stdin is None:
        command, stdin = (*_ON_OUR_WORD, *(("/bin/sh", "-c", command) if isinstance(command, str) else command)), b"\n"
    started = time.monotonic()
    try:
        child = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=cwd,
            env={name: value for name, value in {**user_environment(), **(env or {})}.items() if value is not None},
            stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=detached,
        )
    except (FileNotFoundError, PermissionError) as error:
        return Ran(127, "", f"{error.filename}: {error.strerror}", 0.0, False)
    assert child.stdout and child.stderr
    streams = [_Capture(child.stdout, keep), _Capture(child.stderr, keep)]
    waiter = threading.Thread(target=child.wait, daemon=True)  # Popen.wait(timeout) polls, which costs milliseconds
    waiter.start()
    with _watcher(child.pid, trace) if has_watcher else contextlib.nullcontext():
        try:
            if child.stdin and stdin is not None:
                threading.Thread(target=_feed, args=(child.stdin, stdin), daemon=True).start()
            _wait(waiter, timeout, trace)
        finally:
            timed_out = child.returncode is None
            if timed_out:
                _end_tree(child.pid, waiter, grace)
        for stream in streams:
            stream.join(1 if watched else GRACE * 10)
        if any(stream.is_alive() for stream in streams):  # something that it left in the background holds the pipe
            _end_tree(child.pid, waiter, 0)
    return Ran(child.wait(), streams[0].text(), streams[1].text(), time.monotonic() - started, timed_out)


def _wait(waiter: threading.Thread, timeout: float | None, trace: Path | None) -> None:
    end = time.monotonic() + (threading.TIMEOUT_MAX / 2 if timeout is None else timeout)
    while waiter.is_alive() and (left := end - time.monotonic()) > 0:
        waiter.join(min(left, BEAT))
        if trace:
            trace.touch()


def is_running(trace: Path) -> bool:
    """Whether a live parent is still waiting for the traced child."""
    try:
        return len(trace.read_text().split()) == 1 and time.time() < trace.stat().st_mtime + 8 * BEAT
    except FileNotFoundError:
        return False


def wait_for_orphan(trace: Path) -> int:
    """After a kill: wait until the traced child is gone. Returns the last moment (ns) at which it ran for us."""
    if not trace.exists():
        return 0
    group = int(next(iter(trace.read_text().split()), 0))
    while group and time.time() < trace.stat().st_mtime + GRACE + 1 and group in {row[2] for row in _processes()}:
        time.sleep(0.05)
    # When the watcher died with us, the last beat is all that we know.
    unseen = 2 * BEAT if len(trace.read_text().split()) == 1 or os.name == "nt" else 0
    return trace.stat().st_mtime_ns + int(unseen * 1e9)


@contextlib.contextmanager
def _watcher(group: int, trace: Path | None) -> Iterator[None]:
    if trace:
        trace.write_text(str(group))
    watcher = subprocess.Popen(
        ["/bin/sh", "-c", _WATCHER, "sh", str(group), str(trace or "")],
        env={"PATH": os.defpath},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        yield
    finally:
        watcher.communicate(b"done\n")
        if trace:
            trace.write_text("")


def _processes() -> list[tuple[int, int, int]]:
    """The id, parent and group of each live process."""
    rows = []
    if os.path.exists("/proc/self/stat"):  # small containers have no `ps`
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):
                rows.append([stat.parent.name, *stat.read_text(errors="replace").rpartition(")")[2].split()[:3]])
    else:
        listing = subprocess.run(["ps", "-A", "-o", "pid=,state=,ppid=,pgid="], capture_output=True, text=True)
        rows = [line.split() for line in listing.stdout.splitlines()]
    return [(int(row[0]), int(row[2]), int(row[3])) for row in rows if len(row) == 4 and row[1][0] != "Z"]


def _end_tree(leader: int, waiter: threading.Thread, grace: float) -> None:
    """End the child's group, and its descendants that left the group."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True)
        return
    rows = _processes()
    tree = {pid for pid, _, group in rows if leader in (pid, group)}
    while more := {pid for pid, parent, _ in rows if parent in tree} - tree:
        tree |= more
    for sign in (signal.SIGINT, signal.SIGKILL):
        for target in [-leader, *(pid for pid, _, group in rows if pid in tree and group != leader)]:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.kill(target, sign)
        waiter.join(grace)


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with contextlib.suppress(OSError), pipe:
        rest = memoryview(data)
        while rest:
            rest = rest[pipe.write(rest) :]


class _Capture(threading.Thread):
    """Drains a pipe, keeping its start and its end."""

    def __init__(self, pipe: IO[bytes], keep: int | None) -> None:
        super().__init__(daemon=True)
        self._pipe = pipe
        self._half = sys.maxsize if keep is None else keep // 2
        self._head = bytearray()
        self._tail: deque[bytes] = deque()
        self._past_head = 0
        self.start()

    def run(self) -> None:
        held = 0
        with self._pipe:
            while chunk := self._pipe.read(1 << 16):
                room = self._half - len(self._head)
                self._head += chunk[:room]
                if rest := chunk[room:]:
                    self._tail.append(rest)
                    self._past_head += len(rest)
                    held += len(rest)
                    while held - len(self._tail[0]) >= self._half:
                        held -= len(self._tail.popleft())

    def text(self) -> str:
        tail = b"".join(self._tail.copy())[-self._half :]
        cut = self._past_head - len(tail)
        notice = f"\n[{cut:,} bytes of output were cut here]\n".encode() if cut > 0 else b""
        return (self._head + notice + tail).decode(errors="surrogateescape")
