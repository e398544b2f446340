"""Names the failing tests in a runner's output, so that a suite that was already red can still show a new failure."""

import re
from collections import Counter

from holdwater.core import text

_NAMED = re.compile(
    r"(?m)^[ \t]*(?:"
    r"(?:FAILED|ERROR) (\S+\.py(?:::.*?)?)(?: - .*)?$"  # pytest
    r"|(?:FAIL|ERROR): (\w+ \(.*)"  # unittest
    r"|--- FAIL: (\S+)|FAIL\t(\S+ \[.* failed\])"  # Go
    r"|test (\S+) \.\.\. FAILED"  # Cargo
    r"|[●✖] (?!Console$|failing tests)(.+?)(?: \([\d.]+ ?m?s\))?$|FAIL +(\S+(?: > .*| \[ .* \])?)"  # Jest, Node, Vitest
    r"|not ok \d+ (?:- )?(.*)"  # TAP
    r"|\d+\) (\S.*)"  # Mocha, RSpec, PHPUnit
    r"|(\S.* > .*) FAILED$|\[ERROR\] +(\S+\.\w+)(?::\d+| -- Time elapsed| +Time elapsed)"  # Gradle, Maven
    r")"
)
# The run ended before its last test, or did not build, so a test that is not named may not have passed.
_CUT_SHORT = re.compile(
    r"stopping after \d+ fail|Interrupted: |_FailedTest|Bail out!|(?m:^panic: )|could not compile|COMPILATION ERROR"
    r"|bytes of output were cut here|Test suite failed to run|test failed, to rerun pass(?![\s\S]*targets? failed)"
)
# The command stops at its first failure: by an option, or since a second suite runs only if the first passes.
_RUNNER = r"(?:pytest|unittest|vitest|jest|rspec|\w test)\b(?![/.])"
_STOPS_EARLY = re.compile(rf"\s--?(?:fail-?fast|bail)\b|{_RUNNER}.*(?:&&|\n)[\s\S]*{_RUNNER}")


def named_in(output: str, command: str = "") -> list[str]:
    """Empty where the output does not tell them all."""
    output = text.visible(output)
    if _CUT_SHORT.search(output) or _STOPS_EARLY.search(command):
        return []
    return sorted(found[found.lastindex or 0].strip() for found in _NAMED.finditer(output))


def new(before: list[str], now: list[str]) -> list[str]:
    """Counted, since a runner may give two tests one name."""
    return list(Counter(now) - Counter(before))
