"""How a probe says what it found. Its words are in templates/verify/notes/, under the probe's name."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from holdwater.core import digest
from holdwater.verify.model import Lead, Probed
from holdwater.verify.wording import say

SKIPPED = Probed("skipped")


class Voice(NamedTuple):
    probe: str

    def held(self, case: str, **values: Any) -> Probed:
        return Probed("held", say(self.probe, case, **values))

    def lead(self, case: str, about: Sequence[object], **values: Any) -> Lead:
        """The id comes from what the lead is about, never from a line number, so a dismissal outlives other edits."""
        name = f"{self.probe}-{digest.of_text(ascii((case, *about)), 6)}"
        return Lead(name, say(self.probe, case, **values), say(self.probe, "advice"))


def raised(leads: Iterable[Lead]) -> Probed | None:
    unique = tuple({lead.id: lead for lead in leads}.values())
    return Probed("lead", leads=unique) if unique else None
