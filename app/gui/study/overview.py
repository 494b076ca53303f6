"""The table of a study's sessions."""

import html
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtGui import QColor, QPalette
from PyQt6.QtWidgets import QDialog, QFormLayout, QInputDialog, QPushButton, QTableWidget, QTableWidgetItem, QWidget

from app.gui.common.dialogs import SAVE_CANCEL, dialog_buttons
from app.gui.common.widgets import AMBER, VIOLET, Banner, Text, column, push_button, row
from app.gui.study.variables import VariableFields
from app.live.health import clock_text
from app.study.plan import Study
from app.tasks.batch import listed
from app.tasks.study import session_details
from app.tasks.study.overview import Overview, PhaseProgress, SessionProgress
from recorder.errors import InputError

_WELL_SEEN_SHARE = 0.9
_LAST_HEADINGS = ("Other phases", "Seen", "Legs", "Reviewed", "Note", "File")
_KEY = "Each phase shows its length, and for how much of it the person was seen. Amber is missing, short or under 90%."


class OverviewDialog(QDialog):
    opened = pyqtSignal(Path)
    outdated = pyqtSignal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._study: Study | None = None
        self._overview = Overview([], [])
        self.totals = Text(bold=True)
        self.problem = Banner(VIOLET)
        self.table = QTableWidget()
        self.table.setAccessibleName("Sessions")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setAlternatingRowColors(True)
        self.table.setWordWrap(False)
        self.table.itemSelectionChanged.connect(self._enable)
        self.table.itemActivated.connect(lambda: self.review.click())
        self.review = self._button("Open", self._open)
        self.values = self._button("Variables…", self._ask_values)
        self.exclude = self._button("Exclude…", self._toggle_exclusion)
        self.adopt = self._button("Adopt", self._adopt)
        self.adopt.setToolTip("Count this session, which was recorded in another study, in this one")
        refresh, close = push_button("Refresh", self.outdated.emit), push_button("Close", self.close)
        buttons = row(self.review, self.values, self.exclude, self.adopt, None, refresh, close)
        key = Text(_KEY, quiet=True)
        self.setLayout(column(self.totals, self.table, key, self.problem, buttons, stretch=self.table, margin=12))
        self.resize(1200, 560)

    @property
    def chosen(self) -> SessionProgress | None:
        return self._overview.sessions[self.table.currentRow()] if self.table.selectedItems() else None

    def show_reading(self, study: Study) -> None:
        self.setWindowTitle(study.title)
        self.show_overview(study, Overview([], []))
        self.totals.setText("Reading the sessions…")

    def show_overview(self, study: Study, overview: Overview) -> None:
        self.table.setRowCount(0)
        self._study, self._overview = study, overview
        phases = [phase.name for phase in study.phases]
        headings = ["Participant", *study.variables, *phases, *_LAST_HEADINGS]
        self.table.setColumnCount(len(headings))
        self.table.setHorizontalHeaderLabels(headings)
        self.table.setRowCount(len(overview.sessions))
        for index, session in enumerate(overview.sessions):
            for place, (text, needs_attention) in enumerate(_cells(study, session)):
                self.table.setItem(index, place, self._item(text, needs_attention, session))
        self.table.resizeColumnsToContents()
        if header := self.table.horizontalHeader():
            header.setStretchLastSection(True)
        self.totals.setText(overview.totals)
        self.problem.say(listed(overview.failures, 3, " "))
        self._enable()

    def _item(self, text: str, needs_attention: bool, session: SessionProgress) -> QTableWidgetItem:
        item = QTableWidgetItem(text)
        item.setToolTip(f"<p>{html.escape(text)}</p>" if text else "")
        if session.exclusion or session.copy_of or session.needs_adopting:
            item.setForeground(self.palette().color(QPalette.ColorRole.PlaceholderText))
        elif needs_attention:
            item.setBackground(QColor(AMBER))
            item.setForeground(QColor("white"))
        return item

    def _enable(self) -> None:
        session = self.chosen
        self.review.setEnabled(session is not None)
        self.values.setEnabled(bool(session and self._study and self._study.variables))
        self.exclude.setEnabled(session is not None)
        self.adopt.setEnabled(bool(session and session.needs_adopting))
        self.exclude.setText("Include" if session and session.details.exclusion else "Exclude…")

    def _button(self, text: str, run: Callable[[Study, SessionProgress], None]) -> QPushButton:
        """Return a button that acts on the chosen session, and shows any refusal in this dialog."""

        def attempt() -> None:
            try:
                if self._study and self.chosen:
                    run(self._study, self.chosen)
            except InputError as error:
                self.problem.say(str(error))

        return push_button(text, attempt)

    def _open(self, _: Study, session: SessionProgress) -> None:
        self.hide()
        self.opened.emit(Path(session.recording.origin))

    def _toggle_exclusion(self, _: Study, session: SessionProgress) -> None:
        if session.details.exclusion:
            session_details.include(session.recording)
        elif reason := QInputDialog.getText(self, "Exclude", "The reason, which is saved in the session:")[0]:
            session_details.exclude(session.recording, reason)
        else:
            return
        self.outdated.emit()  # Its copies are excluded with it.

    def _adopt(self, study: Study, session: SessionProgress) -> None:
        session_details.adopt(session.recording, study)
        self.outdated.emit()

    def _ask_values(self, study: Study, session: SessionProgress) -> None:
        variables = VariableFields(study)
        variables.show(session.details.variables)
        seen = variables.values
        dialog = QDialog(self)
        dialog.setWindowTitle(session.recording.name)
        form = QFormLayout(dialog)
        for name, field in variables.fields.items():
            form.addRow(Text(name, wrap=False), field)
        form.addRow(dialog_buttons(dialog, SAVE_CANCEL))
        if dialog.exec():
            details = session_details.set_variables(session.recording, dict(variables.values.items() - seen.items()))
            changed = replace(session, details=details)
            sessions = [changed if one is session else one for one in self._overview.sessions]
            self.show_overview(study, replace(self._overview, sessions=sessions))


def _cells(study: Study, session: SessionProgress) -> Iterator[tuple[str, bool]]:
    """Yield the text of each of a session's cells, and whether it needs attention."""

    def of_phase(phase: PhaseProgress | None) -> tuple[str, bool]:
        if phase is None:
            return "missing", True
        needs_attention = phase.is_short or phase.seen_share < _WELL_SEEN_SHARE
        return f"{clock_text(round(phase.seconds))}   {phase.seen_share:.0%}", needs_attention

    details = session.details
    for text in (details.participant, *(details.variables.get(name) for name in study.variables)):
        yield text or "missing", not text
    yield from map(of_phase, session.planned)
    yield ", ".join(phase.name for phase in session.unplanned), False
    yield f"{session.seen_share:.0%}", session.seen_share < _WELL_SEEN_SHARE
    yield f"{session.legs_share:.0%}", False
    yield ", ".join(f"{coder} {share:.0%}" for coder, share in session.reviewed.items()), False
    yield session.status, False
    yield session.recording.name, False
