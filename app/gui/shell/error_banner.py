"""The error banner, which floats over the page and so moves nothing."""

import time
from collections.abc import Callable

from PyQt6.QtWidgets import QWidget

from app.gui.common.widgets import VIOLET, Banner

_WIDEST = 860
_TIME_TO_READ_S = 4.0
_ABOVE_BOTTOM = 58  # Clear of the status bar and the playing controls.


class ErrorBanner(Banner):
    """A banner with two messages, so that a refused command never replaces news of lost data."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(VIOLET, closable=True)
        self.setParent(window)
        self.setAccessibleName("Problem")
        self._window = window
        self._persistent = self._transient = ""
        self._said_s = 0.0
        self._still_holds: Callable[[], bool] = lambda: True
        self.contents.setContentsMargins(14, 8, 8, 8)

    def say(self, text: str) -> None:
        """Show a loss or a fault in the data until the user dismisses it."""
        self._persistent = text
        self._show()

    def say_while(self, text: str, still_holds: Callable[[], bool] = lambda: True) -> None:
        """Show a refusal or a failure that can be tried again, for as long as its cause holds."""
        self._transient = text
        self._still_holds = still_holds
        self._said_s = time.monotonic()
        self._show()

    def clear(self) -> None:
        self._persistent = self._transient = ""
        self._show()

    def refresh(self) -> None:
        if self._transient and time.monotonic() - self._said_s >= _TIME_TO_READ_S and not self._still_holds():
            self.say_while("")
        if not self.isHidden():
            self._place()

    def _show(self) -> None:
        super().say("\n".join(filter(None, (self._persistent, self._transient))))
        self._place()
        self.raise_()

    def _place(self) -> None:
        room = self._window.size()
        width = min(_WIDEST, room.width() - 40)
        height = min(self.heightForWidth(width), room.height() // 2)
        self.setGeometry((room.width() - width) // 2, room.height() - _ABOVE_BOTTOM - height, width, height)
