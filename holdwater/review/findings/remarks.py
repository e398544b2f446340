"""Messages that ask for nothing. Each test is narrow, since whatever fails it is listed."""

import re

from holdwater.review.findings.prose import without_code

_LONGEST_REMARK = 200
# `_ASKS` knows only English, so its silence says nothing about a text with more of these than a few names hold.
_FOREIGN_LETTER = re.compile(r"[^\W\x00-\x7f]")
_MOST_FOREIGN_LETTERS = 8
_THANKS = (
    r"thank you|thanks?|thx|ty|tysm|cheers|lgtm|sgtm|lg|ship it|shipit|approved?|approving|ack|ok|okay|agreed?|got it"
    r"|(?:looks?|looking|sounds?|seems?) (?:really |very |all )?(?:good|great|fine|reasonable|better|right)|all good"
    r"|makes sense|fair enough|fair point|good point|understood|works for me|that works|i see|well done|love it"
    r"|(?:great|nice|good|excellent|awesome|amazing) (?:work|job|catch|one|stuff|fix|change|cleanup)|great|nice|perfect"
    r"|awesome|excellent|cool|neat|appreciated?|no (?:further |more )?(?:concerns|comments|objections)"
    r"|merci|danke|gracias|obrigad[oa]|grazie|спасибо|谢谢|感谢|ありがとうございます|ありがとう|감사합니다"
    r"|:(?:\+1|thumbsup|tada|rocket|heart|pray|shipit|white_check_mark):|[👍🎉🚀❤🙏✅💯👌]"
)
_WITH_THANKS = (
    r"to me|from me|now|then|again|a lot|so much|very much|much|many|very|overall|this|that|it|and|ah|oh"
    r"|for (?:the |your |this |that )?(?:quick )?(?:fix(?:es|ing)?|updat(?:es?|ing)|chang(?:es?|ing)|explaining"
    r"|explanation|clarifying|clarification|addressing|checking|contribution|contributing|pr|review|reply|this|that)"
)
_PROMISE = (
    r"(?:will|to) be (?:fixed|done|addressed)"
    r"|(?:i am |i |we are |we )?(?:will|i'll|we'll|ill|going to|gonna|let me) (?:fix|do|address|update|change|check"
    r"|handle|add|remove|rename|take care of|get (?:this|that|it) (?:fixed|done)|investigate"
    r"|push a fix|(?:take|have) a look|look)|on it|working on|looking into|fixing|todo|wip|👀"
)
_WITH_PROMISE = (
    r"into|at|i'm|soon|shortly|later|today|tomorrow|asap|sure|yes|yep|yeah|right|you're|oops|sorry|one|these|them|too"
    r"|in (?:the |a )?(?:next (?:commit|push|revision)|bit|moment)"
)
_COMMAND = re.compile(
    r"(?:/[a-z][\w-]{1,30}(?: [\w/-]{1,40})?|@?[\w-]{2,40},? (?:please )?(?:full |re-?)?review(?: this)?(?: pr)?(?<=\w)"
    r"|@(?:coderabbitai|dependabot|sourcery-ai|greptile\w*) (?:resolve|pause|resume|summary|rebase|recreate|merge|help)"
    r"|bugbot run)[.!]?",
    re.IGNORECASE,
)
_DONE = re.compile(r"\W{0,8}(?:done|fixed|addressed|resolved|applied)\b(?! by| how)", re.IGNORECASE)
_AGREES = re.compile(
    r"\b(?:thanks|thank you|understood|acknowledged|agreed?|confirmed|verified|perfect|excellent|got it|makes sense"
    r"|you(?:'re| are) (?:\w+ )?(?:right|correct)|absolutely (?:right|correct)|fair (?:point|enough)|sounds good"
    r"|looks good|noted|withdraw\w*|my (?:mistake|apologies)|(?:great|nice) (?:work|fix))\b",
    re.IGNORECASE,
)
_DENIES = re.compile(
    r"(?:n't|\bnot|\bcannot) (?:\w+ ){0,2}(?:see|find|fixed|addressed|resolved|pushed|applied)\b|\bunresolved\b",
    re.IGNORECASE,
)
_RESERVES = re.compile(
    r"\b(?:however|but|though|although|still|yet|remains?|remaining|please|could you|can you|recommend|suggest|consider"
    r"|should|must|needs? to|missing|one more|another|also|except|only|instead|fails?|breaks?"
    r"|persists?|incomplete|introduces|(?:is|are)(?: not|n't) gone|(?:is|are) never"
    r"|(?:bug|issue|problem) is present)\b|\?",
    re.IGNORECASE,
)
_OFFER = re.compile(r"(?:would you like|do you want|want|shall) (?:me|I) [^?\n]{0,200}\?|what now\?", re.IGNORECASE)
_REPORT = re.compile(
    r"\b(?:deploy(?:ment|ed)? (?:preview|complete|success|ready|status|failed|summary|to)"
    r"|preview (?:deploy|url|is ready|environment|available)|coverage (?:report|summary)|code coverage"
    r"|(?:test|benchmark|lint|scan) (?:results|summary|report)|bundle size|size change|lighthouse"
    r"|(?:build|ci|checks?|tests?|quality gate) (?:has |have )?(?:passed|failed|succeeded|status)"
    r"|thanks? (?:you )?for (?:your |the |this )?(?:contribut|opening|submit)"
    r"|marked as stale|been released|signed the cla)",
    re.IGNORECASE,
)
# A reviewer may open with these and go on to its findings, in any language. They count only in a short message.
_ALL_CLEAR = re.compile(
    r"\b(?:(?:no|0) (?:\w+ )?(?:issues?|bugs?|problems|concerns) (?:were )?(?:found|detected)|(?:n't|not) find any"
    r"|found no|lgtm|looks good|review (?:is )?complete|(?:finished|is) reviewing)",
    re.IGNORECASE,
)
_SERVICE = re.compile(
    r"\b(?:(?:reached|exceeded|hit|used) (?:your|their) [^.\n]{0,40}(?:limit|quota|credits)"
    r"|trial (?:has )?(?:expire|ended)"
    r"|review (?:is )?(?:in progress|skipped|failed|triggered|paused|limit reached)|unable to (?:review|generate a)"
    r"|(?:n't|not) able to review|actions? performed|reporting for duty|opened a new pull request)",
    re.IGNORECASE,
)
_SUPPOSES = re.compile(r"\W{0,4}(?:if|when(?:ever)?|once|after)\b", re.IGNORECASE)  # of the code, not of the service
_ABOUT_REVIEW = re.compile(r"\b(?:review\w*|checked|scanned|analy[sz]ed|merge|thanks?|great|nice|good|clean)\b", re.I)
# A point in a list, or one about a piece of code, is what a review has and a status report has not.
_POINT = re.compile(r"(?m)^ {0,3}\d{1,2}[.)] .*\w\(\)|\w\(\)`? (?:is|has|does|never|[a-z]+s)\b")
_ASKS = re.compile(
    r"\b(?:should|must|consider|needs? to|recommend(?:ed|ations?)?|suggest(?:ed|ions?)?|missing|incorrect|instead of"
    r"|however|but|except|nit|vulnerab\w+|bug|leaks?|crash(?:es)?|please (?:fix|add|remove|update|use|change))\b"
    r"|\w\.[a-z]{1,5}(?::|#L)\d",
    re.IGNORECASE,
)


def _consists_of(core: str, padding: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Longer phrases come first in these lists, as the first that fits is taken."""
    edge = r"(?<![a-z])(?:{})(?![a-z])"
    return re.compile(edge.format(core)), re.compile(edge.format(f"{core}|{padding}") + r"|@[\w-]+")


_BARE_THANKS = _consists_of(_THANKS, _WITH_THANKS)
_BARE_PROMISE = _consists_of(_PROMISE, f"{_THANKS}|{_WITH_THANKS}|{_WITH_PROMISE}")


def _is_only(words: str, core: re.Pattern[str], allowed: re.Pattern[str]) -> bool:
    own = " ".join(line for line in words.split("\n") if not line.startswith(">")).lower().replace("’", "'")
    if len(own) > _LONGEST_REMARK or not core.search(own):
        return False
    return not re.search(r"[\w?？👎❌]", allowed.sub("", own))


def is_thanks(words: str) -> bool:
    """Thanks or approval, and nothing else."""
    return words.strip() == "+1" or _is_only(words, *_BARE_THANKS)


def is_promise(words: str) -> bool:
    """ "Will fix", and nothing else."""
    return _is_only(words, *_BARE_PROMISE)


def is_command(words: str) -> bool:
    """A word to a bot, such as `/retest` or `@codex review`."""
    return words.startswith(("/", "@", "bugbot ", "cursor ")) and bool(_COMMAND.fullmatch(words))


def says_nothing(words: str) -> bool:
    """No words of its own for the reviewer: it is empty, only a quote, or a call for another review."""
    own = "\n".join(line for line in words.split("\n") if not line.startswith(">")).strip()
    return not own or (is_command(own) and own.endswith("review") and own.startswith(("@", "/")))


def reports_done(words: str) -> bool:
    return bool(_DONE.match(words))


def denies_fix(words: str) -> bool:
    return bool(_DENIES.search(without_code(words).replace("’", "'")))


def concedes(words: str) -> bool:
    """A bot's reply that agrees with no reservation. Bots are too wordy for `is_thanks`."""
    prose = _OFFER.sub("", without_code(words).replace("’", "'"))
    return bool(_AGREES.search(prose[:200])) and not _RESERVES.search(prose) and not _DENIES.search(prose)


def is_notice(words: str) -> bool:
    """A bot's word about its own service, or a status report that asks for no change."""
    opening = words[:200].replace("*", "").replace("’", "'")
    prose = without_code(words)
    if _SERVICE.search(opening if len(words) < 1000 else opening[:40]) and not _SUPPOSES.match(opening):
        return True
    if _ASKS.search(prose) or _POINT.search(prose) or len(_FOREIGN_LETTER.findall(prose)) > _MOST_FOREIGN_LETTERS:
        return False
    if _REPORT.search(opening):
        return True
    return bool(_ALL_CLEAR.search(opening)) and len(words) <= _LONGEST_REMARK and not _says_more(opening)


def _says_more(words: str) -> bool:
    """Beside its all-clear, a whole sentence that is neither praise nor about the review itself."""
    sentences = re.split(r"(?<=[.!])\s+|\n", words)
    return any(
        len(sentence.split()) > 4 and not _ALL_CLEAR.search(sentence) and not _ABOUT_REVIEW.search(sentence)
        for sentence in sentences
    )
