"""What has gone wrong, on a strip that floats over the page and so moves nothing."""

import time
from collections.abc import Callable

from PyQt6.QtWidgets import QWidget

from app.gui.common.widgets import VIOLET, Banner

_WIDEST = 860
_TIME_TO_READ_S = 4.0
_ABOVE_BOTTOM = 58  # Clear of the status bar and the playing controls.


class ErrorBanner(Banner):
    """It holds two messages, so that a slip of the hand never takes the place of a loss."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(VIOLET, closable=True)
        self.setParent(window)
        self.setAccessibleName("Problem")
        self._window = window
        self._lasting = self._passing = ""
        self._said_s = 0.0
        self._still_holds: Callable[[], bool] = lambda: True
        self.contents.setContentsMargins(14, 8, 8, 8)

    def say(self, text: str) -> None:
        """Of a loss or a fault in the data. It stays until it is dismissed."""
        self._lasting = text
        self._show()

    def say_while(self, text: str, still_holds: Callable[[], bool] = lambda: True) -> None:
        """Of something that was refused or failed, and can be tried again."""
        self._passing = text
        self._still_holds = still_holds
        self._said_s = time.monotonic()
        self._show()

    def clear(self) -> None:
        self._lasting = self._passing = ""
        self._show()

    def refresh(self) -> None:
        if self._passing and time.monotonic() - self._said_s >= _TIME_TO_READ_S and not self._still_holds():
            self.say_while("")
        if not self.isHidden():
            self._place()

    def _show(self) -> None:
        super().say("\n".join(filter(None, (self._lasting, self._passing))))
        self._place()
        self.raise_()

    def _place(self) -> None:
        room = self._window.size()
        width = min(_WIDEST, room.width() - 40)
        height = min(self.heightForWidth(width), room.height() // 2)
        self.setGeometry((room.width() - width) // 2, room.height() - _ABOVE_BOTTOM - height, width, height)
