"""The classes' keys: noticing them go down and up, and the list that says what each means."""

import html
from collections.abc import Sequence

from PyQt6.QtCore import QEvent, QObject, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import QTextEdit

from app.colours import colour_of
from recorder.data.labels.classes import GestureClass

# X11 repeats a key as a release and a press at one moment, and Qt now and then fails to mark the two as a repeat.
_SAME_MOMENT_MS, _WAIT_FOR_REPEAT_MS = 1, 25
# Shift is allowed, since some keyboards need it for digits.
_COMMAND_MODIFIERS = (
    Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
)


class KeyWatcher(QObject):
    """A filter for the window, which gets only the presses that no text box, dialog or shortcut has taken.

    It also goes on each drop-down list, which would otherwise choose the item that begins with that key.
    """

    pressed = pyqtSignal(str)
    released = pyqtSignal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._down: dict[int, str] = {}  # By the physical key, as Shift may be let go first.
        self._up_at_ms: dict[int, int] = {}
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.setInterval(_WAIT_FOR_REPEAT_MS)
        self._timer.timeout.connect(self._release_lifted)

    def eventFilter(self, _: QObject | None, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.WindowDeactivate:
            self.release_all()  # The release will go to another window.
        if not isinstance(event, QKeyEvent):
            return False
        is_press = event.type() == QEvent.Type.KeyPress and _is_plain(event)
        physical = event.nativeScanCode() or event.key()
        if is_press:
            self._press(physical, event)
        elif event.type() == QEvent.Type.KeyRelease and physical in self._down and not event.isAutoRepeat():
            self._up_at_ms[physical] = event.timestamp()
            if event.nativeScanCode():
                self._timer.start()
            else:
                self._release_lifted()  # No keyboard sent it, so no repeat can follow.
        return is_press

    def release_all(self) -> None:
        self._up_at_ms = dict.fromkeys(self._down, 0)
        self._release_lifted()

    def _press(self, physical: int, event: QKeyEvent) -> None:
        if physical in self._up_at_ms and abs(event.timestamp() - self._up_at_ms[physical]) <= _SAME_MOMENT_MS:
            del self._up_at_ms[physical]
        elif not event.isAutoRepeat():
            self._release_lifted()
            self._down[physical] = chr(event.key())
            self.pressed.emit(chr(event.key()))

    def _release_lifted(self) -> None:
        while self._up_at_ms:
            self.released.emit(self._down.pop(self._up_at_ms.popitem()[0]))


def _is_plain(event: QKeyEvent) -> bool:
    return Qt.Key.Key_0 <= event.key() <= Qt.Key.Key_Z and not event.modifiers() & _COMMAND_MODIFIERS


class KeyList(QTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Keys and definitions")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setReadOnly(True)
        self._classes: Sequence[GestureClass] = ()

    def show_classes(self, classes: Sequence[GestureClass]) -> None:
        if classes != self._classes:
            self._classes = classes
            self.setHtml(f"<table cellspacing='2'>{''.join(map(_row, classes))}</table>")


def _row(gesture: GestureClass) -> str:
    key, name, definition = map(html.escape, (gesture.key, gesture.name, gesture.definition))
    cell = f"<td width='18' align='center' bgcolor='{colour_of(gesture)}' style='color: black'><b>{key}</b></td>"
    return f"<tr>{cell}<td style='padding-left: 3px'><b>{name}.</b> {definition}</td></tr>"
