"""Where live frames come from, and stored frames played as if they were live."""

import threading
import time
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Protocol

import numpy as np

from recorder.data.details import Kind
from recorder.data.frames import Frames


class SourceState(StrEnum):
    STARTING = "Starting"
    NO_SENSOR = "No sensor"
    NO_FRAMES = "No frames"
    FLOWING = "Running"
    ENDED = "Ended"


class Source(Protocol):
    kind: Kind
    name: str
    fps: float
    can_wait: bool  # A file waits for slow readers. A sensor can't.
    state: SourceState  # This and the rest are set by the capture thread, and read by any.
    dropped: int
    zero_s: float  # When the frames' `time_s` was 0, by `time.perf_counter`. It holds once a frame has come.

    def frames(self, stop: threading.Event) -> Generator[Frames, None, None]:
        """Blocks of frames as they come, until `stop` is set. Runs wholly on the capture thread."""

    def afresh(self) -> "Source":
        """The same source, unstarted."""


@dataclass
class PacedSource:
    """Gives each frame when its timestamp is due. A speed of 0 means as fast as they can be taken."""

    blocks: Callable[[], Iterable[Frames]]
    kind: Kind
    name: str
    fps: float
    speed: float = 1.0
    can_wait: bool = True
    state: SourceState = SourceState.STARTING
    dropped: int = 0
    zero_s: float = 0.0

    def afresh(self) -> "PacedSource":
        return replace(self, state=SourceState.STARTING)

    def frames(self, stop: threading.Event) -> Generator[Frames, None, None]:
        origin_s = None
        for block in self.blocks():
            self.state = SourceState.FLOWING
            due_s = block["time_s"] / (self.speed or np.inf)
            if origin_s is None:
                origin_s = self.zero_s = time.perf_counter() - float(due_s[0])
            given = 0
            # Each wait aims at the frame's own time, so that oversleeping never adds up.
            while given < len(block):
                if stop.wait(max(origin_s + due_s[given] - time.perf_counter(), 0)):
                    return
                ready = max(int(np.searchsorted(due_s, time.perf_counter() - origin_s, "right")), given + 1)
                yield block[given:ready].copy()
                given = ready
        self.state = SourceState.ENDED
