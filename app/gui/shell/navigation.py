"""The five pages, and the bar of buttons that turns to each."""

from enum import StrEnum
from functools import partial

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QAction, QActionGroup, QKeySequence
from PyQt6.QtWidgets import QStackedWidget, QWidget

from app.gui.common.availability import WHILE_BLIND, WHILE_RECORDING, enable_if
from app.gui.common.widgets import Text, action, button, column, row


class Page(StrEnum):
    STUDY = "Study"
    RECORD = "Record"
    CODE = "Code"
    RESULTS = "Results"
    TEACH = "Teach"


_PURPOSES = {
    Page.STUDY: "Who has been recorded, and what is left to do",
    Page.RECORD: "Monitor a sensor, and record a participant",
    Page.CODE: "Replay a recording, and correct its labels",
    Page.RESULTS: "What the study has found",
    Page.TEACH: "Add a gesture, check the model and train it",
}


class Navigation(QWidget):
    """The bar and the page under it. Turning the page closes nothing."""

    turned = pyqtSignal()

    def __init__(self, code_as: QAction) -> None:
        super().__init__()
        self.page = Page.STUDY
        self.commands: dict[Page, QAction] = {}
        self.monitoring = Text(wrap=False, bold=True)  # So that a camera is never on without a sign of it.
        self._contents: dict[Page, QWidget] = {}
        self._stack = QStackedWidget()
        self._stack.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        group = QActionGroup(self)
        for number, page in enumerate(Page, 1):
            command = action(self, page, _PURPOSES[page], f"Ctrl+{number}", partial(self.turn_to, page))
            command.setCheckable(True)
            command.setChecked(page == self.page)
            group.addAction(command)
            self.commands[page] = command
        self.commands[Page.TEACH].setShortcuts([self.commands[Page.TEACH].shortcut(), QKeySequence("Ctrl+T")])
        tabs = [button(command) for command in self.commands.values()]
        for tab in tabs:
            tab.setProperty("isTab", True)
        layout = column(row(*tabs, None, self.monitoring, button(code_as)), self._stack, stretch=self._stack)
        layout.setContentsMargins(6, 0, 6, 0)
        self.setLayout(layout)

    def fill(self, page: Page, contents: QWidget) -> None:
        """Set what a page shows from now on."""
        self._contents[page] = contents
        if self._stack.indexOf(contents) < 0:
            self._stack.addWidget(contents)
        if page == self.page:
            self._raise(contents)

    def turn_to(self, page: Page) -> None:
        self.page = page
        self.commands[page].setChecked(True)
        self._raise(self._contents[page])
        self.turned.emit()

    def restrict(self, *, recording_on: Page | None, is_blind: bool) -> None:
        """Keep to the page from which a recording runs, since its keys and warnings are there."""
        if recording_on and recording_on != self.page:
            self.turn_to(recording_on)
        elif is_blind and self.page == Page.TEACH:
            self.turn_to(Page.STUDY)  # It lists recordings by name, with their people and gestures.
        for page, command in self.commands.items():
            may_see = page != Page.TEACH or not is_blind
            enable_if(command, (recording_on in (None, page), WHILE_RECORDING), (may_see, WHILE_BLIND))

    def _raise(self, contents: QWidget) -> None:
        if contents is not self._stack.currentWidget():
            self._stack.setFocus()  # Or Qt would give it to the first button, which Space would then press.
            self._stack.setCurrentWidget(contents)
            self._stack.setFocus()
