"""Sources of live frames, and stored frames played as if they were live."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import ClassVar

import numpy as np

from recorder.data.details import Kind, Purpose
from recorder.data.frames import Frames
from recorder.data.sensor import Sensor, Space
from recorder.live.framing import view_of
from recorder.tracking.camera_follower import CameraFollower
from recorder.tracking.participant import Follower
from recorder.video.camera import VideoFrame


class SourceState(StrEnum):
    STARTING = "Starting"
    NO_SENSOR = "No sensor"
    NO_FRAMES = "No frames"
    FLOWING = "Running"
    ENDED = "Ended"


class Source(ABC):
    """A device or a file that gives frames, and says what it is, what it can do and how to mend it."""

    name: str
    sensor: Sensor
    purpose: Purpose
    fps: float
    person: str | None = None  # Whom to follow in a picture, as `--person` gives it.
    speed = 1.0  # Of its clock, against the host's.
    can_wait = False  # A file waits for slow readers. A device can't.
    is_delayed = False  # Its frames come well after their moment, so the newest doesn't tell the time.
    gives_pictures = False
    mirrors_pictures = False  # Always, so that a video of them is turned the right way round.
    # Gets every picture, with its time on the frames' clock, on the thread that read it. It must not wait or raise.
    on_picture: Callable[[VideoFrame, float], None] | None = None
    advice: ClassVar[Mapping[SourceState, str]] = {
        SourceState.STARTING: "Waiting for the first frame.",
        SourceState.ENDED: "The source has played to its end.",
    }
    # These four are set by the capture thread, and read by any.
    state = SourceState.STARTING
    dropped = 0
    skipped = 0  # Pictures that pose estimation had no time for.
    zero_s = 0.0  # When the frames' `time_s` was 0, by `time.perf_counter`. It holds once a frame has come.

    @property
    def kind(self) -> Kind:
        return Kind.of(self.sensor, self.purpose)

    @abstractmethod
    def frames(self, stop: threading.Event) -> Generator[Frames, None, None]:
        """Yield blocks of frames as they come, until `stop` is set. Runs wholly on the capture thread."""

    def follower(self) -> Follower | CameraFollower:
        """Return what picks the participant in its frames."""
        return CameraFollower(self.sensor, self.person) if self.sensor.space == Space.IMAGE_2D else Follower()

    def afresh(self) -> "Source":
        """Return the same source, unstarted."""
        return type(self)()

    def status(self, newest: Frames) -> tuple[str, str]:
        """Return in a word or two how capture is doing, and what would improve it."""
        state = self.state
        return view_of(newest) if state == SourceState.FLOWING else (state.value, self.advice[state])


@dataclass
class PacedSource(Source):
    """Stored frames, each given when its timestamp is due. A speed of 0 means as fast as they can be taken."""

    blocks: Callable[[], Iterable[Frames]]
    name: str
    sensor: Sensor
    purpose: Purpose
    fps: float
    speed: float = 1.0
    person: str | None = None
    can_wait = True

    def afresh(self) -> "PacedSource":
        return replace(self)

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
