"""The switch for Lab Streaming Layer. It is never remembered, so every start of smglive is off the network."""

import textwrap

from PyQt6.QtWidgets import QInputDialog, QWidget

from app.gui.common.availability import NO_SOURCE, enable_if
from app.gui.common.widgets import Text, action
from app.live.lsl.streams import WARNING
from app.live.monitor import Monitor

_QUESTION = "To take markers and phases too, give the name of their stream:"


class LslSwitch:
    """The menu item and the status sign. Once on, it goes with the window from one source to the next."""

    def __init__(self, window: QWidget) -> None:
        self._window = window
        self._monitor: Monitor | None = None
        self._marker_stream = ""
        self.switch = action(window, "Lab Streaming Layer…", "Share the streams on the network", "", self._switched)
        self.switch.setCheckable(True)
        self.sign = Text(bold=True, wrap=False)
        self.sign.setToolTip(WARNING)

    def attach(self, monitor: Monitor | None) -> None:
        self._monitor = monitor
        if monitor and monitor.streams:  # The command line has switched it on.
            self._marker_stream = monitor.streams.marker_stream
            self.switch.setChecked(True)
        elif self.switch.isChecked():
            self._start()

    def refresh(self) -> None:
        monitor = self._monitor
        enable_if(self.switch, (self.switch.isChecked() or (monitor and not monitor.is_stopped), NO_SOURCE))
        streams = monitor.streams if monitor else None
        words = "LSL: open to the network" if streams else ""
        if streams and streams.receiver:
            words += f", {'markers from' if streams.receiver.is_connected else 'WAITING for'} {streams.marker_stream}"
        self.sign.setText(words)

    def _switched(self) -> None:
        if not self.switch.isChecked():
            if self._monitor:
                self._monitor.stop_streaming()
            return
        self.switch.setChecked(False)
        words = f"{textwrap.fill(WARNING, 70)}\n\n{_QUESTION}"
        name, is_agreed = QInputDialog.getText(self._window, "Lab Streaming Layer", words, text=self._marker_stream)
        if is_agreed:
            self._marker_stream = name.strip()
            self._start()

    def _start(self) -> None:
        if self._monitor and not self._monitor.is_stopped:
            self.switch.setChecked(False)  # It stays so if the streams can't be opened.
            self._monitor.stream(self._marker_stream)
            self.switch.setChecked(True)
