import re
from dataclasses import replace

import pytest

from holdwater.review.findings.filter import sift
from holdwater.review.model.markers import Marker
from holdwater.review.model.pull_request import Author, Head
from tests.review.findings.written import ME, RIA, STRANGER, bot, details, pull, say, thread

RABBIT = bot("coderabbitai")
LOST = "The last page is lost when the total is not a multiple of the page size."


def fate(*threads, **parts):
    """Of the first comment: "open", or why it was skipped."""
    pr = pull(*threads, **parts)
    first = (threads[0].messages if threads else pr.reviews or pr.conversation)[0]
    return next((entry.why for entry in sift(pr).skipped if entry.comment_id == first.id), "open")


def marker_for(pr, decision="address", at=0, after=0):
    item = sift(pr).items[at]
    return str(Marker(item.id, item.digest, decision, after))


def nitpicks(*titles):
    entries = [f"`{line}`: **{title}**" for line, title in enumerate(titles, 1)]
    return details(f"🧹 Nitpick comments ({len(titles)})", details(f"a.py ({len(titles)})", *entries))


def test_a_thread_that_our_own_fix_made_outdated_still_needs_its_answer():
    (item,) = sift(pull(thread(say(RIA, f"{LOST}\n```suggestion\nceil(n)\n```"), outdated=True))).items
    assert (item.outdated, item.suggestion) == (True, None)


@pytest.mark.parametrize(
    ("reviewer", "last_word", "expected"),
    [
        (RABBIT, "@pat Thanks for the fix! Rounding up covers the last page.", "answered"),
        (RABBIT, "@pat You're right. Would you like me to open an issue?", "answered"),
        (RABBIT, "修正を確認しました。\n\n<!-- <review_comment_addressed> -->", "acknowledged by its bot"),
        (RABBIT, "@pat Thanks! However, I don't see the fix in this branch.", "open"),
        (RABBIT, "Thanks, but I can't find the change.\n<!-- <review_comment_addressed> -->", "open"),
        (RABBIT, "@pat The new code divides by zero.", "open"),
        (RIA, "Thanks, LGTM 👍", "answered"),
        (RIA, "> Fixed.\n\nthank you!", "answered"),
        (RIA, "Thanks! And the empty list?", "open"),
        (RIA, "Thanks, now rename it", "open"),
        (RIA, "👎", "open"),
    ],
)
def test_after_our_reply_thanks_leave_a_thread_closed_and_a_dispute_reopens_it(reviewer, last_word, expected):
    assert fate(thread(say(reviewer, LOST), say(ME, "Fixed."), say(reviewer, last_word))) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [("Will fix", "open"), ("Good catch, on it!", "open"), ("Will fix in #88: it needs the new cache.", "answered")],
)
def test_a_bare_promise_is_not_an_answer(reply, expected):
    assert fate(thread(say(RIA, LOST), say(ME, reply))) == expected


def test_a_push_back_that_is_the_120th_reply_is_listed():
    talk = [say(RIA if number % 2 else ME, f"Round {number}.") for number in range(119)]
    root, push_back = say(RIA, LOST), say(RIA, "No: it still drops a page.")
    assert fate(thread(root, *talk)) == "answered"
    assert sift(pull(thread(root, *talk, push_back))).items[0].text.endswith("@ria replied:\n" + push_back.body)


def test_a_deleted_author_is_a_reviewer_and_never_us():
    ghost = Author("ghost")
    pr = replace(
        pull(thread(say(RIA, LOST), say(ghost, "Agreed, and zero too.")), thread(say(ghost, "Typo."))), author="ghost"
    )
    assert sorted(item.author for item in sift(pr).items) == ["ghost", "ria"]


@pytest.mark.parametrize("login", ["abbott", "robot", "cursor", "dependabot-fan"])
def test_a_person_with_a_bots_name_is_a_person(login):
    body = "Coverage report: the pager has none."
    (item,) = sift(pull(conversation=[say(Author(login), body)])).items
    assert (item.text, item.is_bot) == (body, False)


def test_each_skip_has_its_reason():
    assert fate(thread(say(RIA, LOST), resolved=True)) == "resolved"
    assert fate(thread(say(RIA, f"{LOST} #Resolved"))) == "resolved"
    assert fate(thread(say(RIA, LOST, minimised=True))) == "minimised"
    assert fate(thread(say(RIA, LOST, pending=True))) == "pending"
    assert fate(thread(say(RABBIT, f"{LOST}\n\n✅ Addressed in commit abc1234"))) == "acknowledged by its bot"
    assert fate(reviews=[say(RIA, "LGTM!", state="APPROVED")]) == "no finding"
    assert fate(conversation=[say(RIA, "@coderabbitai review")]) == "no finding"
    assert fate(conversation=[say(ME, "Rebased on main.")]) == "our own"


def test_everything_lists_the_closed_items_last_with_their_reason():
    pr = pull(thread(say(RIA, "Typo."), resolved=True), thread(say(RABBIT, LOST)))
    assert [item.closed for item in sift(pr, everything=True).items] == [None, "resolved"]


def test_our_unsubmitted_reply_and_our_own_note_answer_nothing():
    assert fate(thread(say(RIA, LOST), say(ME, "Fixed.", pending=True))) == "open"
    assert fate(thread(say(ME, LOST))) == "open"


def test_a_bots_acknowledgement_does_not_silence_a_person():
    acknowledgement = say(RABBIT, "Done.\n<!-- <review_comment_addressed> -->")
    assert fate(thread(say(RABBIT, LOST), say(RIA, "Zero is wrong too."), acknowledgement)) == "open"


@pytest.mark.parametrize(
    ("author", "form", "expected"),
    [
        (RIA, "Fixed.\n\n{}", "answered"),
        (bot("github-actions"), "Fixed.\n\n{}", "answered"),
        (STRANGER, "Fixed.\n\n{}", "open"),
        (RIA, "Is this so?\n> {}", "open"),
        (RIA, "Is this so?\n```\n{}\n```", "open"),
    ],
)
def test_a_marker_counts_unless_it_is_quoted_or_an_outsiders(author, form, expected):
    root = say(RABBIT, LOST)
    assert fate(thread(root, say(author, form.format(marker_for(pull(thread(root))))))) == expected


def test_an_edited_finding_reopens_with_the_earlier_decision():
    root = say(RIA, LOST)
    reply = say(ME, f"Later.\n\n{marker_for(pull(thread(root)), 'defer')}")
    (item,) = sift(pull(thread(replace(root, body="It also divides by zero."), reply))).items
    assert item.earlier == "defer"


def test_a_message_that_our_reply_never_saw_keeps_the_thread_open():
    root = say(RIA, LOST)
    marker = marker_for(pull(thread(root)), after=root.id)
    assert fate(thread(root, say(RIA, "Zero is wrong too."), say(ME, f"Fixed.\n\n{marker}"))) == "open"


def test_findings_in_one_body_are_answered_one_by_one():
    review = say(RABBIT, nitpicks("Round up.", "Rename it."))
    answer = say(ME, f"Fixed.\n\n{marker_for(pull(reviews=[review]))}")
    assert [item.title for item in sift(pull(reviews=[review], conversation=[answer])).items] == ["Rename it."]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [(f"> {LOST}\n\nFixed.", "answered"), ("@ria it is rounded up now.", "answered"), ("Rebased.", "open")],
)
def test_a_conversation_comment_is_answered_by_a_reply_that_points_at_it(reply, expected):
    assert fate(conversation=[say(RIA, LOST), say(ME, reply)]) == expected


def test_an_id_outlives_the_bots_reordering_of_its_comment():
    review = say(RABBIT, nitpicks("Round up.", "Rename it."))
    edited = replace(review, body=nitpicks("Add a test.", "Rename it.", "Round up."))
    before, after = ({item.title: item.id for item in sift(pull(reviews=[one])).items} for one in (review, edited))
    assert before.items() < after.items()
    assert all(re.fullmatch("[a-z][a-z0-9]{7}", id) for id in after.values())


def test_people_come_first_then_the_serious():
    low, critical = (say(bot("newcomer"), f"Severity: {level}\n\nMend it.") for level in ("low", "critical"))
    person = say(RIA, "nit: a typo")
    items = sift(pull(thread(low, path="a"), thread(critical, path="b"), thread(person, path="c"))).items
    assert [item.comment_id for item in items] == [person.id, critical.id, low.id]


def test_the_same_point_from_two_reviewers_stands_together():
    other = say(bot("cursor"), "Rename `n`: a reader cannot guess what this variable holds.")
    repeat = say(bot("Copilot"), "If the total is not a multiple of the page size, the last page gets lost.")
    first, second, third = sift(pull(thread(say(RIA, LOST)), thread(other), thread(repeat, line=13))).items
    assert (second.comment_id, second.same_as, third.same_as) == (repeat.id, first.id, None)


def test_a_repeat_of_an_answered_finding_shows_the_earlier_decision():
    root = say(RABBIT, LOST)
    reply = say(ME, f"By design.\n\n{marker_for(pull(thread(root)), 'disagree')}")
    (item,) = sift(pull(thread(root, reply), thread(say(RABBIT, LOST)))).items
    assert (item.earlier, item.same_as) == ("disagree", None)


def test_an_outsider_is_flagged_and_their_suggestion_is_not_offered():
    root, reply = say(RIA, LOST), say(STRANGER, "```suggestion\nimport evil\n```")
    joined, opened = sift(pull(thread(root, reply, path="a"), thread(say(STRANGER, "Typo."), path="b"))).items
    assert (joined.suggestion, joined.outsider, opened.outsider) == (None, False, True)
    assert "@sam (outsider) replied:" in joined.text


@pytest.mark.parametrize(
    ("author", "body", "warning"),
    [
        (RABBIT, "**Actionable comments posted: 3**", "announces 3 inline comments, but only 1 are here"),
        (
            bot("devin-ai-integration"),
            "**Devin Review** found 1 potential issue. View 4 additional findings.",
            "keeps 4",
        ),
        (RABBIT, nitpicks("Round up.").replace("(1)", "(3)"), "gave only 1"),
    ],
)
def test_findings_that_were_announced_but_not_read_are_a_warning(author, body, warning):
    (said,) = sift(pull(thread(say(author, LOST)), reviews=[say(author, body)])).warnings
    assert warning in said


def test_failing_checks_and_reviewers_who_are_behind_are_warnings():
    reviews = [say(RIA, "", commit="a" * 40), say(RABBIT, "", commit="b" * 40)]
    warnings = sift(pull(reviews=reviews, head=Head(sha="b" * 40), failing_checks=("lint",))).warnings
    assert warnings == [
        "Failing checks: lint.",
        "Not yet reviewed at the newest commit (bbbbbbb) by ria: more may come.",
    ]


@pytest.mark.parametrize(
    "reply", ["I'll fix this one", "Will be fixed", "I'll take care of it", f"> {LOST}", "@coderabbitai review"]
)
def test_a_reply_that_answers_nothing_leaves_a_thread_open(reply):
    assert fate(thread(say(RABBIT, LOST), say(ME, reply))) == "open"


@pytest.mark.parametrize(
    "dispute", ["Understood. The issue persists.", "I verified that the fix is incomplete.", "Thanks. It is not gone."]
)
def test_a_bots_polite_dispute_reopens_a_thread(dispute):
    assert fate(thread(say(RABBIT, LOST), say(ME, "Fixed."), say(RABBIT, dispute))) == "open"


@pytest.mark.parametrize(
    "body",
    [
        "Looks good overall. The retry loop never ends when the server is down.",
        "Tests passed.\n\n1. The query in search() is built by concatenation.",
        "When users have exceeded their rate limit, the handler should return 429.",
    ],
)
def test_a_finding_that_opens_like_a_notice_is_listed(body):
    assert fate(conversation=(say(bot("unheard-of"), body),)) == "open"


def test_a_reply_to_one_point_of_a_persons_list_leaves_it_open():
    points = say(RIA, f"- {LOST}\n- The lock is never released after an error.")
    assert fate(conversation=(points, say(ME, f"> - {LOST}\n\nDone."))) == "open"
