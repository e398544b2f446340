"""What keeps going wrong: incidents whose root causes are worded alike, or are of one well-known kind."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from holdwater.core import text
from holdwater.incidents.model import SEVERITIES, Incident, Recurring
from holdwater.incidents.notes import prose

# A cause is of a kind when it has a word from each of the kind's groups.
_KINDS = {
    "An expired certificate or credential": (
        "expired expiry lapsed 过期 失効",
        "certificate cert token key credential 证书",
    ),
    "A race between concurrent operations": ("race racy concurrently 竞态 竞争 競合",),
    "A stale cache": ("cache 缓存", "stale invalidate outdated 失效"),
    "An exhausted connection pool": ("pool", "exhausted starved leaked"),
    "Running out of memory": ("oom oomkilled",),
    "Memory use without a limit": ("memory 内存", "leak exhausted unbounded usage limit 泄漏"),
    "A full disk": ("disk 磁盘", "full filled space"),
    "A missing database index": ("index", "missing lacked unindexed"),
    "A migration that locked a table": ("migration", "lock"),
    "Time zones": ("timezone dst daylight 时区",),
    "An order that is not guaranteed": ("order", "nondeterministic deterministic randomized insertion unordered"),
    "Quoting or escaping": ("quoting unquoted unescaped backslash 转义",),
    "An upgrade that changed behaviour": ("upgrade bump 升级", "version dependency library chart release 版本"),
    "A value that can be null": ("null undefined nil", "check guard access dereference"),
    "Retries without idempotency or backoff": ("retry", "idempotent idempotency backoff"),
}
_KIND_TERMS = {name: [prose.terms(group) for group in groups] for name, groups in _KINDS.items()}
_KIND_CLUES = frozenset(chain.from_iterable(groups[0] for groups in _KIND_TERMS.values()))
_OPENING = 300  # characters: a long section names its cause first, then wanders
_PROBES = 4  # each cause is compared with this many earlier ones for each of its rarest words, so time stays linear


def find(incidents: Sequence[Incident]) -> list[Recurring]:
    """Most frequent first. An incident that its store counted more than once recurs by itself."""
    by_terms: dict[frozenset[str], list[Incident]] = {}
    groups: dict[object, list[Incident]] = {}
    for incident in incidents:
        if terms := prose.terms((incident.fields.root_cause or "")[:_OPENING]):
            by_terms.setdefault(terms, []).append(incident)
        elif "times" in incident.entry.parts:
            groups[id(incident)] = [incident]
    named: dict[object, str] = {}
    for leader, alike in _alike(list(by_terms)).items():
        kind = _kind(leader)
        if kind in groups:
            named[kind] = str(kind)
        groups.setdefault(kind or leader, []).extend(chain.from_iterable(by_terms[terms] for terms in alike))
    found = [
        Recurring(named.get(key) or _cause(members[0]), members, times, max(_dates(members), default=None))
        for key, members in groups.items()
        if (times := sum(map(_times, members))) > 1
    ]
    return sorted(found, key=lambda group: (-group.times, min(SEVERITIES.index(i.severity) for i in group.incidents)))


def _alike(causes: list[frozenset[str]]) -> dict[frozenset[str], list[frozenset[str]]]:
    frequency = Counter(chain.from_iterable(causes))
    once = {term for term, count in frequency.items() if count == 1}
    leaders: dict[str, list[frozenset[str]]] = {}
    groups: dict[frozenset[str], list[frozenset[str]]] = {}
    for terms in causes:
        shared = sorted(sorted(terms - once), key=frequency.__getitem__)
        leader = _leader(terms, shared, leaders) if len(shared) > 1 else None
        if leader:
            groups[leader].append(terms)
        else:
            groups[terms] = [terms]
            for term in shared:
                leaders.setdefault(term, []).append(terms)
    return groups


def _leader(
    terms: frozenset[str], rarest: list[str], leaders: dict[str, list[frozenset[str]]]
) -> frozenset[str] | None:
    """An earlier cause that has half of its words in common with this one."""
    for term in rarest[:_PROBES]:
        for leader in leaders.get(term, [])[-_PROBES:]:
            common, both = len(terms & leader), len(terms) + len(leader)
            if 4 * common >= both and (common > 2 or 3 * common > both):
                return leader
    return None


def _kind(terms: frozenset[str]) -> str | None:
    if terms.isdisjoint(_KIND_CLUES):
        return None
    return next((name for name, groups in _KIND_TERMS.items() if not any(map(terms.isdisjoint, groups))), None)


def _cause(incident: Incident) -> str:
    opening = prose.sentences((incident.fields.root_cause or "")[: 2 * _OPENING])
    return text.one_line(opening[0] if opening else incident.fields.root_cause or incident.title, 200)


def _dates(incidents: list[Incident]) -> list[str]:
    return [incident.entry.date for incident in incidents if incident.entry.date]


def _times(incident: Incident) -> int:
    parts = incident.entry.parts
    counted = re.match(r"[0-9]{1,6}\b", parts["times"]) if "times" in parts else None
    return max(int(counted[0]), 1) if counted else 1
