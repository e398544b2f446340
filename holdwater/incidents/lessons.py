"""Holdwater's own lessons: one markdown file each, written once, and recalled for the work in hand."""

from __future__ import annotations

import datetime
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from holdwater.core import files, secrets, text
from holdwater.core import render as templates
from holdwater.core.errors import BadInput
from holdwater.core.values import Limits

VERSION = 1
_HEADINGS = {
    "what_went_wrong": "What happened",
    "root_cause": "Root cause",
    "fix_applied": "Fix applied",
    "preventive_context": "Watch for",
}


def record(
    folder: Path,
    *,
    what: str,
    cause: str | None,
    fix: str | None,
    prevent: str | None,
    severity: str | None = None,
    tags: Sequence[str] = (),
    paths: Sequence[str] = (),
    origin: str = "manual",
    key: str | None = None,
) -> Path:
    """Write a lesson, unless one with this key (or, without a key, this content) is there. Returns its file."""
    told = [secrets.mask(text.visible(field or "")).strip() for field in (what, cause, fix, prevent)]
    if not told[0]:
        raise BadInput("A lesson must say what went wrong.", "Give it in a sentence.")
    identity = [key] if key else [told, sorted(paths)]
    name = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]
    if written := next(folder.glob(f"*{name}.md"), None):
        return written
    front = {"holdwater_lesson": VERSION, "id": name, "date": str(datetime.date.today()), "origin": origin}
    front |= {"severity": severity and severity.capitalize(), "tags": list(tags), "paths": list(paths)}
    head = "".join(f"{label}: {json.dumps(value)}\n" for label, value in front.items() if value)
    body = "".join(f"\n## {h}\n\n{text.fenced(t)}\n" for h, t in zip(_HEADINGS.values(), told, strict=True) if t)
    files.write_atomically(folder / f"{name}.md", f"---\n{secrets.mask(head)}---\n{body}")
    return folder / f"{name}.md"


def recall(
    folder: Path, limits: Limits, *, words: Sequence[str] = (), paths: Sequence[str] = (), most: int
) -> list[dict[str, Any]]:
    """The lessons that bear on these words or files."""
    found = []
    for path in sorted(folder.glob("*.md")):
        try:
            content = files.read_text(path, limits.yaml_bytes)
            front = {k: json.loads(v) for k, v in re.findall(r"(?m)^(\w+): (.*)$", content.split("\n---\n")[0])}
        except (BadInput, ValueError):
            continue
        told = {h: t for h, _, t in re.findall(r"(?ms)^## ([^\n]+)\n\n(`{3,})text\n(.*?)\n\2$", content)}
        if set(paths) & set(front.get("paths", ())) or any(word.lower() in content.lower() for word in words):
            fields = {k: text.one_line(told[h], 240) if h in told else None for k, h in _HEADINGS.items()}
            found.append({"id": front.get("id"), "source": str(path), "severity": front.get("severity"), **fields})
    return found[:most]


def render(lessons: Sequence[dict[str, Any]]) -> str:
    """A short block for the agent to read, or nothing."""
    return templates.render("incidents/recalled.md", lessons=lessons).strip() if lessons else ""
