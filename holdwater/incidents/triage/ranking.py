"""Which incidents bear on the work in hand. A poor match costs the reader's attention, so it is left out."""

import math
import posixpath
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from holdwater.incidents.model import SEVERITIES, Incident
from holdwater.incidents.notes import prose
from holdwater.incidents.triage import subsystem

_SAME_FILE, _NAMED_IN_TEXT, _INSIDE_FOLDER = 3.0, 2.0, 1.5  # a full match of the words is worth up to 2


def best(incidents: Sequence[Incident], words: Sequence[str], paths: Sequence[str], most: int) -> list[Incident]:
    """The closest first; among equals, the more severe and then the newer."""
    asked = prose.terms(" ".join(words))
    matches = [asked & _terms(incident) if asked else asked for incident in incidents]
    frequency = Counter(term for matched in matches for term in matched)
    weight = {term: math.log(1 + len(incidents) / max(frequency[term], 1)) for term in asked}
    enough = 1 if len(asked) < 3 else max(2, min(len(asked) // 4, 5))
    files = {normal(path) for path in paths}
    scored = []
    for incident, matched in zip(incidents, matches, strict=True):
        by_path = _path_score(incident, files) if files else 0
        if by_path or len(matched) >= enough:
            by_words = 2 * math.fsum(weight[term] for term in matched) / math.fsum(weight.values()) if matched else 0
            scored.append(
                (by_path + by_words, -SEVERITIES.index(incident.severity), incident.entry.date or "", incident)
            )
    return [found[3] for found in sorted(scored, key=lambda found: found[:3], reverse=True)[:most]]


def from_root(typed: Sequence[str], root: Path) -> list[str]:
    """Paths as lessons hold them. One that is only found from the root is taken to start there."""
    found = []
    for path in map(Path, map(normal, typed)):
        full = (root / path if (root / path).exists() and not path.exists() else path).resolve()
        found.append((full.relative_to(root.resolve()) if full.is_relative_to(root.resolve()) else path).as_posix())
    return found


def normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _terms(incident: Incident) -> frozenset[str]:
    told = (incident.title, incident.subsystem, *incident.entry.tags, *incident.entry.paths, *incident.fields)
    return prose.terms(" ".join(text[:1000] for text in told if text))


def _path_score(incident: Incident, files: set[str]) -> float:
    own = {normal(path) for path in incident.entry.paths}
    if own & files:
        return _SAME_FILE
    if files.intersection(subsystem.mentioned_paths(" ".join(filter(None, incident.fields)))):
        return _NAMED_IN_TEXT
    nested = any(file.startswith(f"{path}/") or path.startswith(f"{file}/") for path in own for file in files)
    return _INSIDE_FOLDER if nested else 0
