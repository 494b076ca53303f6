"""Small widgets that treat every string as plain text, since many come from the user."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

RED, AMBER = "#B3261E", "#8A5A00"


class Text(QLabel):
    def __init__(self, text: str = "", *, scale: float = 1.0, bold: bool = False, wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * scale)
        font.setBold(bold)
        self.setFont(font)
        if wrap:
            self.setMinimumWidth(1)  # A long word must not widen the window.


class Banner(QFrame):
    """A coloured strip that is hidden while it has nothing to say."""

    def __init__(self, colour: str, *, closable: bool = False) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setStyleSheet(f"#banner {{ background: {colour}; border-radius: 3px; }} QLabel {{ color: white; }}")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.label = Text(bold=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.contents = QHBoxLayout(self)
        self.contents.setContentsMargins(8, 3, 8, 3)
        self.contents.addWidget(self.label, 1)
        if closable:
            dismiss = QPushButton("Dismiss")
            dismiss.clicked.connect(lambda: self.say(""))
            self.contents.addWidget(dismiss)
        self.hide()

    def say(self, text: str) -> None:
        self.label.setText(text)
        self.setHidden(not text)


def action(
    owner: QWidget, text: str, tip: str, keys: str | QKeySequence.StandardKey, run: Callable[[], object] = lambda: None
) -> QAction:
    made = QAction(text, owner)
    made.setShortcut(QKeySequence(keys))
    shortcut = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip(f"{tip} ({shortcut})" if shortcut else tip)
    made.triggered.connect(lambda: run())
    return made


def button(for_action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(for_action)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def row(*items: QWidget | QLayout | None, stretch: QWidget | None = None) -> QHBoxLayout:
    """None is a gap that stretches."""
    layout = QHBoxLayout()
    _fill(layout, items, stretch)
    return layout


def column(*items: QWidget | QLayout | None, stretch: QWidget | None = None) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, items, stretch)
    return layout


def _fill(
    layout: QHBoxLayout | QVBoxLayout, items: tuple[QWidget | QLayout | None, ...], stretch: QWidget | None
) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(5)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item, int(item is stretch))


def confirm(parent: QWidget, question: str, yes: str) -> bool:
    box = QMessageBox(QMessageBox.Icon.Warning, "smglive", "", QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    agreed = box.addButton(yes, QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    return box.clickedButton() is agreed


def menu_text(text: str) -> str:
    return text.replace("&", "&&")
