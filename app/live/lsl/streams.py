"""Switching a monitor's streams on and off."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recorder.errors import InputError

if TYPE_CHECKING:
    from app.live.monitor import Monitor

WARNING = (
    "Lab Streaming Layer has no password or encryption. Anyone on this network can read the participant's skeleton, "
    "gestures, markers and stress estimate."
)
_NOT_INSTALLED = (
    "Lab Streaming Layer needs pylsl, which can't be loaded ({}). `python bootstrap.py live --lsl` installs it, "
    "as does the extra `lsl`."
)


class Streams:
    """From its making until `close`, with threads of its own. Neither capture nor labelling ever waits for them."""

    def __init__(self, monitor: Monitor, marker_stream: str = "") -> None:
        """With the name of a `marker_stream`, it also takes markers and phases from that."""
        try:
            from app.live.lsl.inlet import Receiver
            from app.live.lsl.outlets import NAMES, Sender
        except (ImportError, RuntimeError) as error:  # pylsl raises the second where it finds no liblsl.
            raise InputError(_NOT_INSTALLED.format(str(error).splitlines()[0])) from error
        if marker_stream in NAMES:
            raise InputError(f"{marker_stream} is one of smglive's own streams, so it can't take markers from it.")
        self.marker_stream = marker_stream
        self.sender = Sender(monitor)
        self.receiver = Receiver(monitor, marker_stream) if marker_stream else None

    def stop_receiving(self) -> None:
        if self.receiver:
            self.receiver.close()

    def close(self) -> None:
        self.stop_receiving()
        self.sender.close()
