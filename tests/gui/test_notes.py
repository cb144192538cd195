"""Words and lines of handwriting, from the window through to the store."""

from toy_ink import named
from toy_notes import toy_notes, write_unlabelled

WORDS, LINES = toy_notes().values()


def regroup(user, key):
    user.press(key)
    user.wait_for_job()
    return named(user.stored().suggested)


def test_notes_are_words_or_lines_as_asked_and_stay_suggestions(user, tmp_path):
    write_unlabelled(tmp_path / "notes.inkml", WORDS)
    user.open(tmp_path / "notes.inkml")
    user.wait(lambda: user.page and user.page.suggested)
    assert named(user.page.suggested) == named(WORDS.symbols)
    assert regroup(user, "Shift+L") == named(LINES.symbols)

    user.press("V")
    user.click(WORDS.strokes[0].points[5])
    assert regroup(user, "Shift+W") == named(WORDS.symbols[:4] + LINES.symbols[1:])
    assert not user.stored().confirmed
    user.press("Ctrl+Z")
    assert named(user.stored().suggested) == named(LINES.symbols)
