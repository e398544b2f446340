"""A review from files that someone saved."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from holdwater.core import files
from holdwater.core.errors import BadInput
from holdwater.core.values import Limits
from holdwater.review.forges import rest
from holdwater.review.model import PullRequest


def read(paths: Sequence[Path], viewer: str | None, limits: Limits) -> PullRequest:
    records: list[rest.Raw] = []
    for path in (file for path in paths for file in (sorted(path.glob("*.json")) if path.is_dir() else [path])):
        for document in files.json_documents(files.read_text(path, limits.review_bytes), str(path)):
            if isinstance(document, dict) and "message" in document:
                raise BadInput(f"{path} holds an API error: {document['message']}.", "Save it again.")
            records += [raw for raw in (document if isinstance(document, list) else [document]) if "body" in raw]
    urls = (re.search(r"([^/]+/[^/]+)/pull/(\d+)", rest.text(raw.get("html_url"))) for raw in records)
    place = next(filter(None, urls), None)
    return PullRequest(
        repo=place[1] if place else None,
        number=int(place[2]) if place else None,
        author=None,
        viewer=viewer,
        threads=rest.threads([raw for raw in records if "path" in raw]),
        reviews=tuple(rest.message(raw) for raw in records if "path" not in raw and "state" in raw),
        conversation=tuple(rest.message(raw) for raw in records if "path" not in raw and "state" not in raw),
    )
