"""What a page shows while it has nothing to work on: the ways to begin, and what was used last."""

from collections.abc import Callable, Iterable, Sequence

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from app.gui.common.widgets import Card, Text, button, column, menu_text, push_button, row

Choice = tuple[QAction, str]  # A command, and a sentence on what it is for.
Recent = tuple[str, Callable[[], object]]  # Its name, and how to open it again.

_WIDTH = 820


class StartPage(QWidget):
    def __init__(self, heading: str, words: str, choices: Iterable[Choice]) -> None:
        super().__init__()
        self.words = Text(words)
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(6)
        grid.setColumnStretch(1, 1)
        for index, (command, purpose) in enumerate(choices):
            made = button(command)
            made.setMinimumSize(230, 32)
            made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            grid.addWidget(made, index, 0)
            grid.addWidget(Text(purpose, quiet=True), index, 1)
        self._recent_heading = Text("Used last", bold=True)
        self._recent_heading.hide()
        self._recent_column = column()
        self.recent: list[QPushButton] = []
        title = Text(heading, scale=1.8, bold=True)
        contents = column(title, self.words, grid, self._recent_heading, self._recent_column)
        contents.setContentsMargins(14, 14, 14, 14)
        contents.setSpacing(12)
        card = Card(contents)
        card.setFixedWidth(_WIDTH)
        self.setLayout(column(None, row(None, card, None), None))

    def list_recent(self, entries: Sequence[Recent]) -> None:
        """Offer what was used last, in place of what was offered before."""
        for old in self.recent:
            old.hide()
            old.deleteLater()
        self.recent = [push_button(menu_text(text), reopen) for text, reopen in entries]
        for made in self.recent:
            self._recent_column.addWidget(made, alignment=Qt.AlignmentFlag.AlignLeft)
        self._recent_heading.setVisible(bool(entries))
