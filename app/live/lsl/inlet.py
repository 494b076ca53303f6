"""Markers and phases from another program's stream."""

import time
from collections.abc import Callable, Iterable

import numpy as np
import pylsl
from pylsl.util import LostError
from pylsl.util import TimeoutError as NoAnswerError

from app.live.lsl.worker import StreamThread, lsl_ahead_s

_SEARCH_S = 1.0  # On a computer with no network, liblsl finds most streams only after half a second.
_ANSWER_S = 2.0
_PULL_S = 0.1
_LONGEST_TEXT = 200
# A timestamp from further back, or from the future, is by some other clock than LSL's.
_OLDEST_S, _EARLIEST_S = 10.0, 0.1


class Receiver(StreamThread):
    """A thread that finds the marker stream by its name, whenever it appears, and again if it is lost."""

    def __init__(
        self,
        name: str,
        deliver: Callable[[str, float], None],
        notify: Callable[[str], None],
        report: Callable[[str], None],
    ) -> None:
        """Start listening. `deliver` gets each marker with its time by `time.perf_counter`, and `report` a failure."""
        self.is_connected = False
        self._name = name
        self._deliver, self._notify = deliver, notify
        self._last_notice = ""
        super().__init__("Taking markers from Lab Streaming Layer", report)

    def _run(self) -> None:
        self._tell(f"Waiting for the marker stream {self._name}.")
        while not self._stop.is_set():
            found = [info for info in pylsl.resolve_streams(_SEARCH_S) if self._name in _names_of(info)]
            if len(found) > 1:
                names = ", ".join(sorted(_names_of(info)[1] for info in found))
                self._tell(f"No markers are taken, since several streams have that name: {names}.")
            elif found and found[0].nominal_srate() != pylsl.IRREGULAR_RATE:
                self._tell(f"No markers are taken, since {self._name} is a signal with a regular rate.")
            elif found:
                try:
                    self._listen(found[0])
                except (LostError, NoAnswerError):
                    self._tell(f"The marker stream {self._name} is lost. Waiting for it to come back.")
                finally:
                    self.is_connected = False

    def _listen(self, info: pylsl.StreamInfo) -> None:
        # pylsl's own recovery waits for the same source ID, which a restarted program may not have.
        inlet = pylsl.StreamInlet(info, recover=False, as_numpy=True)
        inlet.open_stream(_ANSWER_S)
        behind_s = inlet.time_correction(_ANSWER_S)
        self._tell(f"Taking markers from {_names_of(info)[1]}.")
        self.is_connected = True
        has_warned = False
        resolver, known = pylsl.ContinuousResolver(), {info.uid()}
        while not self._stop.is_set():
            for other in resolver.results():
                if self._name in _names_of(other) and other.uid() not in known:
                    known.add(other.uid())
                    self._tell(
                        f"A second stream has that name: {_names_of(other)[1]}. Its markers are not taken while "
                        "the first is there."
                    )
            sample, stamp_s = inlet.pull_sample(_PULL_S)
            if sample is None:
                behind_s = inlet.time_correction(_ANSWER_S)
                continue
            host_s, now_s = stamp_s + behind_s - lsl_ahead_s(), time.perf_counter()
            if not now_s - _OLDEST_S < host_s < now_s + _EARLIEST_S:
                host_s = now_s
                if not has_warned:
                    self._tell(f"A marker from {self._name} is late or has a wrong timestamp. Its arrival is used.")
                has_warned = True
            self._deliver(_text_of(sample), host_s)

    def _tell(self, notice: str) -> None:
        if notice != self._last_notice:
            self._notify(_printable(notice))
        self._last_notice = notice


def _names_of(info: pylsl.StreamInfo) -> tuple[str, str]:
    return info.name(), f"{info.name()}@{info.hostname()}"


def _text_of(values: Iterable[bytes | np.generic]) -> str:
    return _printable(" ".join(map(_word_for, values))[:_LONGEST_TEXT])


def _word_for(value: bytes | np.generic) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    # NumPy prints a float32 with the digits that were meant. Widened first, its 0.1 is 0.100000001490116.
    return f"{float(str(value)):.15g}" if isinstance(value, np.floating) else str(value)


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
