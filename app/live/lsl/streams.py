"""Switching a monitor's streams on and off."""

from collections.abc import Callable

from recorder.errors import InputError
from recorder.live.sources import Source

WARNING = (
    "Lab Streaming Layer has no password or encryption. Anyone on this network can read the participant's skeleton, "
    "gestures, markers and stress estimate."
)
_NOT_INSTALLED = (
    "Lab Streaming Layer needs pylsl, which can't be loaded ({}). `python bootstrap.py live --lsl` installs it, "
    "as does the extra `lsl`."
)


class Streams:
    """The open streams: the outlets and, if a `marker_stream` is named, an inlet. Each has a thread of its own."""

    def __init__(
        self,
        source: Source,
        marker_stream: str,
        deliver: Callable[[str, float], None],
        notify: Callable[[str], None],
        report: Callable[[str], None],
    ) -> None:
        try:
            from app.live.lsl.inlet import Receiver
            from app.live.lsl.outlets import NAMES, Sender
        except (ImportError, RuntimeError) as error:  # pylsl raises the second where it finds no liblsl.
            raise InputError(_NOT_INSTALLED.format(str(error).splitlines()[0])) from error
        if marker_stream in NAMES:
            raise InputError(f"{marker_stream} is one of smglive's own streams, so it can't take markers from it.")
        self.marker_stream = marker_stream
        self.sender = Sender(source, report)
        self.receiver = Receiver(marker_stream, deliver, notify, report) if marker_stream else None

    def close(self) -> None:
        if self.receiver:
            self.receiver.close()
        self.sender.close()
