from holdwater.incidents.notes import prose


def test_a_denial_holds_across_an_accented_word():
    assert prose.went_wrong("One café failed.")
    assert not prose.went_wrong("No café failed.")


def test_a_denial_holds_across_long_words():
    assert prose.has_trouble("It automatically triggered failures.")
    assert not prose.has_trouble("It never automatically triggered failures.")
