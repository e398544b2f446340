"""Reads files as people really save them, and writes ours so that a kill never leaves half of one."""

from __future__ import annotations

import codecs
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from holdwater.core.errors import BadInput

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path, most_bytes: int) -> str:
    """A user's file as text with LF line ends. Pipes, such as `<(gh api ...)`, work too."""
    try:
        refuse_oversize(str(path), path.stat().st_size, most_bytes)
        with path.open("rb") as file:
            data = file.read() if path.is_file() else file.read(most_bytes + 1)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.", "Check the file's name and permissions.") from None
    refuse_oversize(str(path), len(data), most_bytes)
    return decode(data, str(path))


def read_argument(name: str, most_bytes: int) -> str:
    """A named file, or the standard input for `-`."""
    if name != "-":
        return read_text(Path(name), most_bytes)
    data = sys.stdin.buffer.read(most_bytes + 1)
    refuse_oversize("The standard input", len(data), most_bytes)
    return decode(data, "The standard input")


def refuse_oversize(name: str, size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise BadInput(f"{name} is over the limit of {most_bytes / 2**20:g} MB.", "Split it, and give one part a run.")


def decode(data: bytes, name: str) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte order mark, or else Windows-1252."""
    encoding = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None) or _unmarked(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        text = _windows_text(data, name, error)
    if "\0" in text.rstrip("\0"):
        raise BadInput(f"{name} is not a text file.", "Give a text file, saved as UTF-8.")
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _unmarked(data: bytes) -> str:
    even, odd = data[0:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) * 10 < min(len(data), 4096) or not data:
        return "utf-8"
    return "utf-16-le" if odd > even else "utf-16-be"


def _windows_text(data: bytes, name: str, error: UnicodeDecodeError) -> str:
    """Western text has its accents one or two at a time. Longer runs are another code page, which we do not guess."""
    if error.encoding == "utf-8" and not re.search(rb"[\x80-\xff]{4}|[\xc2-\xc5][\x80-\xbf]|\xe2\x80|\A\xef", data):
        try:
            return data.decode("cp1252")
        except UnicodeDecodeError:
            pass
    raise BadInput(
        f"{name} is cut short or is not {error.encoding.upper()} text (byte {error.start:,}).",
        "Save it again, whole, as UTF-8.",
    )


def json_documents(text: str, name: str, decoder: json.JSONDecoder | None = None) -> list[Any]:
    """Every JSON value in the text: one document, JSON Lines, or several arrays back to back."""
    decoder = decoder or json.JSONDecoder(strict=False)
    between = re.compile(r"[\s\ufeff]*")
    documents = []
    position = 0
    while (position := between.match(text, position).end()) < len(text):  # type: ignore[union-attr]  # * always matches
        try:
            document, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            cut = error.msg.startswith("Unterminated") or not re.search(r"[\]}]", text[error.pos :])
            cause = "is cut short" if cut and text[position] in "[{" else f"is not valid JSON ({error.msg})"
            raise BadInput(
                f"{name} {cause} at line {error.lineno}, column {error.colno}.", "Save it again, whole, and retry."
            ) from None
        except (RecursionError, ValueError):
            raise BadInput(
                f"{name} has a value too deep or too long to read.", "Check that it is the right file."
            ) from None
        documents.append(document)
    return documents


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, keeping its permissions. Text is written as UTF-8, line ends as given."""
    if path.exists() and not path.is_file():  # /dev/stdout or a pipe cannot be replaced, only written to
        path.write_bytes(_encoded(content))
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:100]}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(_encoded(content))
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content
