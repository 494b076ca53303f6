"""The window shows a recording as its copies have it, and merges them."""

from unittest.mock import patch

from PyQt6.QtWidgets import QFileDialog, QLabel, QMessageBox

from tests.app.test_revisions import EIGHT, code, copied, counts, delete, main, one_in, rivals, study  # noqa: F401


def test_a_stale_backup_shows_what_the_tables_count(user, main):  # noqa: F811
    code(main, "Ann")
    stale = copied(main, "backup/P1.smglive")
    delete(main, "Ann", *EIGHT[:5])
    user.open(stale)
    assert user.review.labels.events == tuple(EIGHT[5:])
    assert f"Later work in {main}" in user.window.statusBar().currentMessage()


def test_copies_in_conflict_are_named_and_merged(user, study, rivals):  # noqa: F811
    user.open(rivals[0])
    assert any("File > Merge two copies" in label.text() for label in user.window.problem.findChildren(QLabel))
    asked = []

    def use_b(box):
        asked.append(box.text())
        next(button for button in box.buttons() if button.text() == "Use B").click()

    with (
        patch.object(QFileDialog, "getOpenFileName", side_effect=[(str(path), "") for path in rivals]),
        patch.object(QFileDialog, "getSaveFileName", return_value=(str(study / "both"), "")),
        patch.object(QMessageBox, "exec", use_b),
    ):
        user.window.merging.command.trigger()
        user.wait(lambda: "Merged into" in user.window.statusBar().currentMessage())
    (question,) = asked
    assert "the labels called Ann" in question
    assert counts(one_in(study)) == {"Ann": 6, "Ben": 1}
