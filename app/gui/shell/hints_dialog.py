"""Asking for what a skeleton file doesn't say: its frame rate, its unit or its axes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import permutations, product
from typing import Any, TypeVar

from PyQt6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from app.gui.common.jobs import Jobs
from app.gui.common.widgets import Text
from recorder.errors import InputError
from recorder.files.hints import NO_HINTS, UNITS_PER_METRE, Hints, MissingHintError
from recorder.files.tables import parse_number

Result = TypeVar("Result")

_SIGNS = list(product(("", "-"), repeat=3))
_CHOICES = {
    "fps": ["30", "25", "15"],
    "length_unit": list(UNITS_PER_METRE),
    "axes": [",".join(map(str.__add__, signs, order)) for order in permutations("xyz") for signs in _SIGNS],
}


class HintDialog(QDialog):
    """Nothing is chosen at first, so that a guess can't be clicked through."""

    def __init__(self, parent: QWidget, question: MissingHintError, hints: Hints) -> None:
        super().__init__(parent)
        self.setWindowTitle("Before it can be read")
        self.setMinimumWidth(480)
        self.hints = hints
        self._hint = question.hint
        self.answer, self.problem = QComboBox(), Text(bold=True)
        self.answer.addItems(_CHOICES[question.hint])
        self.answer.setEditable(question.hint == "fps")
        self.answer.setCurrentIndex(-1)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        for widget in (Text(f"About this file: {question.problem}"), self.answer, self.problem, buttons):
            layout.addWidget(widget)

    def accept(self) -> None:
        text = self.answer.currentText()
        answer: Any = parse_number(text) if self._hint == "fps" else text
        if not answer:
            self.problem.setText("Choose an answer.")
            return
        try:
            self.hints = replace(self.hints, **{self._hint: answer})
        except InputError as error:
            self.problem.setText(str(error))
            return
        super().accept()


def ask(parent: QWidget, question: MissingHintError, hints: Hints | None, then: Callable[[Hints], object]) -> None:
    dialog = HintDialog(parent, question, hints or NO_HINTS)
    dialog.accepted.connect(lambda: then(dialog.hints))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def start_asking(
    parent: QWidget,
    jobs: Jobs,
    activity: str,
    work: Callable[[Hints | None], Result],
    then: Callable[[Result], object],
    hints: Hints | None = None,
) -> None:
    """A job that is tried again with each answer it turns out to need. The answers hold for it alone."""

    def attempt() -> Result | MissingHintError:
        try:
            return work(hints)
        except MissingHintError as question:
            return question

    def go_on(outcome: Result | MissingHintError) -> None:
        if isinstance(outcome, MissingHintError):
            ask(parent, outcome, hints, partial(start_asking, parent, jobs, activity, work, then))
        else:
            then(outcome)

    jobs.start(activity, attempt, go_on)
