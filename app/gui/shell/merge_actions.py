"""Merging two copies of a session, and asking about each conflict."""

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtCore import QObject, Qt, pyqtSignal
from PyQt6.QtWidgets import QFileDialog, QMessageBox, QWidget

from app.gui.common.dialogs import ask_file
from app.gui.common.jobs import Jobs
from app.gui.common.settings import Settings
from app.gui.common.widgets import action
from app.tasks.batch import Outcome
from app.tasks.study.merge import merge_sessions, version_in_words
from recorder.data.copies.resolution import Conflict
from recorder.data.recording import Recording
from recorder.session.database import SUFFIX, unused_path

_SESSIONS = f"Sessions (*{SUFFIX})"


class _Unanswered(Exception):  # noqa: N818 - It is a question, and no error.
    """Carries a conflict from the merge's thread to the window's."""

    def __init__(self, conflict: Conflict, sides: tuple[Recording, Recording]) -> None:
        self.part = conflict.part
        self.subject = conflict.subject
        self.versions = [f"{copy.origin}\n{version_in_words(copy, conflict)}" for copy in sides]


class MergeActions(QObject):
    merged = pyqtSignal()

    def __init__(self, window: QWidget, jobs: Jobs, settings: Settings, tell: Callable[[str], None]) -> None:
        super().__init__(window)
        self._window = window
        self._jobs = jobs
        self._settings = settings
        self._tell = tell
        self.command = action(window, "Merge two copies…", "Combine the work in two files of a session", "", self._ask)

    def _ask(self) -> None:
        start, paths = self._settings.sessions_folder, []
        for title in ("Choose the first copy", "Choose the second copy"):
            if not (chosen := ask_file(self._window, title, start, _SESSIONS)):
                return
            paths.append(chosen)
            start = paths[0].parent
        suggested = str(unused_path(start, f"{paths[0].stem}_merged"))
        never_replaces = QFileDialog.Option.DontConfirmOverwrite
        if out := QFileDialog.getSaveFileName(self._window, "Save as", suggested, _SESSIONS, options=never_replaces)[0]:
            self._try(paths[0], paths[1], Path(out if out.lower().endswith(SUFFIX) else out + SUFFIX), {})

    def _try(self, first: Path, second: Path, out: Path, answers: dict[str, int]) -> None:
        def choose(conflict: Conflict, sides: tuple[Recording, Recording]) -> Recording:
            if conflict.part not in answers:
                raise _Unanswered(conflict, sides)
            return sides[answers[conflict.part]]

        def report(outcome: Outcome) -> None:
            kept = "".join(f" Kept, but not counted: {name}." for name in outcome.result["replaced"])
            self._tell(f"Merged into {out}.{kept}")
            self.merged.emit()

        def ask(question: _Unanswered) -> None:
            if (answer := self._answer(question)) is not None:
                self._try(first, second, out, answers | {question.part: answer})

        self._jobs.start("Merging", lambda: merge_sessions(first, second, out, choose), report, {_Unanswered: ask})

    def _answer(self, question: _Unanswered) -> int | None:
        """Return which copy the user chooses, or None if they cancel."""
        box = QMessageBox(QMessageBox.Icon.Question, "Merge", "", QMessageBox.StandardButton.Cancel, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        versions = "".join(f"\n\n{side}: {words}" for side, words in zip("AB", question.versions, strict=True))
        box.setText(f"The copies differ in {question.subject}. Which should count?{versions}")
        buttons = [box.addButton(f"Use {side}", QMessageBox.ButtonRole.AcceptRole) for side in "AB"]
        box.exec()
        return next((index for index, button in enumerate(buttons) if button is box.clickedButton()), None)
