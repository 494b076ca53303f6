"""Qt does nothing at all for a key that two enabled commands share."""

from collections import defaultdict

from PyQt6.QtGui import QAction, QKeySequence, QShortcut

from tests.app.gui.test_rating import begin_rating
from tests.app.test_export import write_session


def shared_keys(window, commands):
    meanings = defaultdict(list)
    for command in commands:
        for keys in command.shortcuts():
            meanings[keys.toString()].append(command.text())
    for menu in window.menuBar().actions():
        meanings[QKeySequence.mnemonic(menu.text()).toString()].append(menu.text())
    assert "Space" in meanings
    return {keys: texts for keys, texts in meanings.items() if keys and len(texts) > 1}


def test_no_key_has_two_meanings_in_any_state_of_the_window(user, tmp_path):
    user.open(session := write_session(tmp_path / "a.smglive"))
    window = user.window
    assert not window.findChildren(QShortcut)  # They would escape this test.
    # The rating page's keys work only while it shows. All the others must differ, whichever of them are enabled.
    for_rating = window.open_recordings.rating_page.actions()
    others = [command for command in window.findChildren(QAction) if command not in for_rating]
    assert shared_keys(window, others) == {}
    begin_rating(user, "R1", session)
    assert shared_keys(window, [*for_rating, *filter(QAction.isEnabled, others)]) == {}
