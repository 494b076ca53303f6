"""The Kinect as a source: it waits for a sensor, survives a replug, and never repeats or invents a frame."""

import math
import threading
import time
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from typing import ClassVar

from recorder.data.details import Purpose
from recorder.data.frames import SENSOR_FPS, Frames
from recorder.data.sensor import KINECT_SENSOR
from recorder.live.kinect.colour import ColourReader
from recorder.live.kinect.connection import Connection
from recorder.live.kinect.declarations import load_declarations
from recorder.live.sources import Source, SourceState

_TICKS_PER_S = 1e7
_WAIT_S = 0.2
_RETRY_S = 0.5
_AFTER_FAILURE_S = 0.005  # A failed call may leave the handle signalled.
_SILENT_S = 1.0  # Of events that bring no new frame.
_REOPEN_AFTER_S = 10.0  # Of silence. A sensor's first frames take up to three.
_CLOCKS_DISAGREE_S = 0.5
_MOST_DRIFT = 5e-4  # Of one clock against the other: several times what crystals do.


class SensorClock:
    """Seconds by the sensor's steady clock, carried across its restarts and jumps by the host's."""

    def __init__(self) -> None:
        self.time_s = 0.0
        self.zero_s = math.inf  # When `time_s` was 0, by the host's clock.
        self.restarts = 0
        self._last: tuple[int, float, float] | None = None  # The last frame's ticks, host time and own time.

    def advance(self, ticks: int, host_s: float) -> float | None:
        """Return the time since the last frame, or None for the same frame again."""
        last_ticks, last_host_s, _ = self._last or (ticks, host_s, 0.0)
        if self._last and ticks == last_ticks:
            return None
        step_s = (ticks - last_ticks) / _TICKS_PER_S
        if step_s < 0 or abs(step_s - (host_s - last_host_s)) > _CLOCKS_DISAGREE_S:
            step_s = max(host_s - last_host_s, 1 / SENSOR_FPS)
            self.restarts += 1
        self.time_s += step_s
        self._last = (ticks, host_s, self.time_s)
        # A frame can reach the host late but never early, so the earliest of the recent ones is the truest.
        self.zero_s = min(host_s - self.time_s, self.zero_s + _MOST_DRIFT * step_s)
        return step_s

    def time_at(self, ticks: int, host_s: float) -> float | None:
        """Return the time of a frame of another stream, or None before the first of this one. Any thread may ask."""
        if (last := self._last) is None:
            return None
        last_ticks, last_host_s, time_s = last
        step_s, host_step_s = (ticks - last_ticks) / _TICKS_PER_S, host_s - last_host_s
        return time_s + (step_s if abs(step_s - host_step_s) <= _CLOCKS_DISAGREE_S else host_step_s)


class KinectSource(Source):
    name = "Kinect V2"
    sensor = KINECT_SENSOR
    purpose = Purpose.REAL
    fps = SENSOR_FPS
    gives_pictures = True
    mirrors_pictures = True
    advice: ClassVar[Mapping[SourceState, str]] = {
        **Source.advice,
        SourceState.NO_SENSOR: "Check the Kinect's power adapter, and that its cable is in a USB 3.0 port.",
        SourceState.NO_FRAMES: "The sensor is there but sends nothing. Replug it, or try another USB 3.0 port.",
    }

    def __init__(self) -> None:
        self._declarations = load_declarations()
        self.repeats = 0
        self._steps: Counter[int] = Counter()  # How often the clock advanced by so many thirtieths of a second.
        self.last_error = ""
        self.clock = SensorClock()

    def frames(self, stop: threading.Event) -> Generator[Frames, None, None]:
        while not stop.is_set():
            connection = Connection(self._declarations)
            try:
                connection.open()
                with ColourReader(self._declarations, self, self.clock.time_at):
                    yield from self._receive(connection, stop)
            except connection.errors as error:
                self.state = SourceState.NO_SENSOR
                self.last_error = _described(error)
            finally:
                connection.close()
            stop.wait(_RETRY_S)

    def _receive(self, connection: Connection, stop: threading.Event) -> Iterator[Frames]:
        alive_s = time.perf_counter()
        while not stop.is_set() and time.perf_counter() - alive_s < _REOPEN_AFTER_S:
            has_news = connection.wait(_WAIT_S)
            host_s, utc_ns = time.perf_counter(), time.time_ns()
            if not has_news or host_s - alive_s > _SILENT_S:
                state = SourceState.NO_FRAMES if connection.is_available() else SourceState.NO_SENSOR
                if (self.state, state) == (SourceState.NO_SENSOR, SourceState.NO_FRAMES):
                    alive_s = host_s  # Just plugged in: give it time for its first frames.
                self.state = state
            if not has_news:
                continue
            try:
                frames = connection.acquire()
            except connection.errors as error:
                self.last_error = _described(error)
                stop.wait(_AFTER_FAILURE_S)
                continue
            step_s = self.clock.advance(int(frames["sensor_ticks"][0]), host_s)
            if step_s is None:
                self.repeats += 1
                continue
            self._count(step_s)
            self.zero_s = self.clock.zero_s
            self.state = SourceState.FLOWING
            alive_s = host_s
            frames["number"] = self._steps.total()
            frames["time_s"] = self.clock.time_s
            frames["utc_ns"] = utc_ns
            yield frames

    def _count(self, step_s: float) -> None:
        """Count a frame, and any dropped before it. A sensor at half the rate has not dropped the other half."""
        self._steps[round(step_s * SENSOR_FPS)] += 1
        usual = 2 if self._steps[2] > self._steps[1] else 1
        self.dropped = sum(max(step // usual - 1, 0) * times for step, times in self._steps.items())


def _described(error: Exception) -> str:
    code = getattr(error, "hresult", None)
    return repr(error) if code is None else f"COM error {code & 0xFFFFFFFF:#010x}"
