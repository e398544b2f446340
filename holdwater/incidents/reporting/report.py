"""The report as people read it, in markdown or as one HTML page. The JSON has every word; this has the gist."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from holdwater.core import render, text
from holdwater.core.errors import BadInput
from holdwater.incidents.model import SERIOUS, SEVERITIES, Bands, Excluded, Incident, Recurring, Triage
from holdwater.incidents.notes import prose
from holdwater.incidents.reporting import charts

_MOST_INCIDENTS = 1000  # in each band; the report says how many more there are
_MOST_LISTED = 20
_CODE = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


def write(form: str, triage: Triage, bands: Bands, recurring: Sequence[Recurring]) -> str:
    incidents = triage.incidents
    by_severity = Counter(incident.severity for incident in incidents)
    serious = [incident for incident in incidents if incident.severity in SERIOUS]
    values: dict[str, Any] = {
        "triage": triage,
        "sources": len({one.entry.source for one in incidents} | {one.entry.source for one in triage.excluded}),
        "by_severity": {level: by_severity[level] for level in SEVERITIES},
        "bands": {name: _shown(groups) for name, groups in bands.items()},
        "recurring": recurring,
        "candidates": sorted(
            (one for one in serious if one.training_candidate), key=lambda one: one.severity != "Critical"
        ),
        "gaps": [one for one in serious if not (one.fields.root_cause and one.training_candidate)],
        "excluded": _by_reason(triage.excluded),
        "most": _MOST_LISTED,
        "gist": gist,
        "pieces": pieces,
        "quote": quote,
    }
    if form == "html":
        values |= {"subsystems": charts.by_subsystem(incidents), "periods": charts.over_time(incidents)}
    return render.render(f"incidents/report.{form}", **values)


def refuse_overwriting(output: Path, triage: Triage, named: Sequence[Path]) -> None:
    """A slip of `-o` must not replace the notes. An earlier report may be replaced."""
    read = {one.entry.source for one in triage.incidents}
    read |= {one.entry.source for one in triage.excluded if one.entry.kind not in ("report", "empty file")}
    if output.is_file() and any(Path(path).is_file() and output.samefile(path) for path in {*read, *map(str, named)}):
        raise BadInput(f"{output} is one of the notes, so it was left as it is.", "Give -o another file.")


def _shown(groups: dict[str, list[Incident]]) -> dict[str, Any]:
    """A band's groups. Past the limit, each keeps its share of the room."""
    total = sum(map(len, groups.values()))
    shown = [
        (name, members[: max(1, len(members) * _MOST_INCIDENTS // total)], len(members))
        for name, members in list(groups.items())[:_MOST_INCIDENTS]
    ]
    return {"groups": shown, "total": total, "left_out": total - sum(len(members) for _, members, _ in shown)}


def _by_reason(excluded: Sequence[Excluded]) -> list[tuple[str, list[Excluded]]]:
    reasons: dict[str, list[Excluded]] = {}
    for one in excluded:
        reasons.setdefault(one.why, []).append(one)
    return sorted(reasons.items(), key=lambda reason: -len(reason[1]))


def gist(told: str, most: int) -> str:
    """The opening of a field on one line, without its code blocks and list marks."""
    opening = told[: most * 5]
    if "\n" in opening:
        sentences = prose.sentences(opening)
        opening = (
            " ".join(s if s[-1] in ".!?:;,。：；" or s is sentences[-1] else f"{s};" for s in sentences) or opening
        )
    return text.one_line(opening, most)


def pieces(line: str) -> list[tuple[bool, str]]:
    """A line as (is code, text). Bold marks and the addresses of links are dropped."""
    found = []
    for at, piece in enumerate(_CODE.split(text.one_line(line))):
        if at % 3 == 2:
            found.append((True, piece))
        elif at % 3 == 0 and piece:
            unlinked = re.sub(r"!?\[([^\[\]]+)\]\([^()\s]+\)", r"\1", piece)
            found.append((False, re.sub(r"(?<![\w/])\*\*(?=[^\s/])|(?<=[^\s/])\*\*(?![\w/])", "", unlinked)))
    return found


def quote(line: str, from_review: bool = False) -> str:
    """Markdown that shows a note's words and its inline code, and can do nothing else."""
    if from_review:
        return text.code_span(text.one_line(line))
    shown = pieces(line)
    if any(not is_code and not piece for is_code, piece in shown):  # two code spans would run into each other
        return text.plain_markdown(line)
    return "".join(text.code_span(piece) if is_code else _escaped(piece) for is_code, piece in shown).strip()


def _escaped(piece: str) -> str:
    return " " * piece.startswith(" ") + text.plain_markdown(piece) + " " * (piece.endswith(" ") and piece != " ")
