"""The Kinect's colour stream. It has a thread and a reader of its own, so it can never hold up the bodies."""

import ctypes
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

from recorder.live.kinect.connection import default_sensor, errors_of, wait_for_frame
from recorder.live.sources import Source
from recorder.video.writer import yuy2_picture

_WIDTH, _HEIGHT = 1920, 1080
_WAIT_S = 0.1
_AFTER_FAILURE_S = 0.005  # A failed call may leave the handle signalled.
_REOPEN_AFTER_S = 5.0  # Of silence.


class ColourReader:
    """A thread that runs while its `with` block lasts, and keeps the stream open only while pictures are asked for.

    The runtime has one sensor for the whole process, so opening and closing that is left to the body's connection.
    """

    def __init__(self, declarations: ModuleType, source: Source, time_at: Callable[[int, float], float | None]) -> None:
        """Prepare to feed `source.on_picture`. `time_at` gives the source's time for the sensor's and the host's."""
        self._api, self._source, self._time_at = declarations, source, time_at
        self._errors = errors_of(declarations)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="Kinect colour", daemon=True)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join(timeout=2)  # A hung driver must not keep the recording from being closed.

    def _is_wanted(self) -> bool:
        return self._source.on_picture is not None and not self._stop.is_set()

    def _run(self) -> None:
        while not self._stop.is_set():
            if self._is_wanted():
                with suppress(*self._errors):
                    self._read(default_sensor(self._api).ColorFrameSource.OpenReader())
            self._stop.wait(_WAIT_S)

    def _read(self, reader: Any) -> None:
        pixels = bytearray(2 * _WIDTH * _HEIGHT)
        handle, alive_s = reader.SubscribeFrameArrived(), time.perf_counter()
        try:
            while self._is_wanted() and time.perf_counter() - alive_s < _REOPEN_AFTER_S:
                if not wait_for_frame(self._api, handle, _WAIT_S):
                    continue
                host_s = time.perf_counter()
                try:
                    ticks = self._acquire(reader, handle, pixels)
                except self._errors:
                    self._stop.wait(_AFTER_FAILURE_S)
                    continue
                alive_s, time_s = host_s, self._time_at(ticks, host_s)
                if time_s is not None and (on_picture := self._source.on_picture):
                    on_picture(yuy2_picture(pixels, _WIDTH, _HEIGHT), time_s)
        finally:
            reader.UnsubscribeFrameArrived(handle)

    def _acquire(self, reader: Any, handle: int, pixels: bytearray) -> int:
        """Copy the announced picture into `pixels`, release it, and return its time in the sensor's ticks."""
        frame = reader.GetFrameArrivedEventData(handle).FrameReference.AcquireFrame()
        buffer = (ctypes.c_ubyte * len(pixels)).from_buffer(pixels)
        frame.CopyConvertedFrameDataToArray(len(pixels), buffer, self._api.ColorImageFormat_Yuy2)
        return int(frame.RelativeTime)
