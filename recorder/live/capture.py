"""The capture thread: from a source into the ring buffer."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing

from recorder.data.frames import Frames, empty_frames
from recorder.live.ring import RingBuffer
from recorder.live.sources import Source, SourceState
from recorder.tracking.camera_follower import CameraFollower
from recorder.tracking.camera_frames import CAMERA_FRAME
from recorder.tracking.participant import Follower

# Each call into a driver gives up the GIL, and by default waits 5 ms to get it back from a busy thread, which loses
# frames (`bench capture`). On Windows, anything under 1 ms becomes a busy wait.
SWITCH_INTERVAL_S = 0.001
_STALE_S = 0.25


class Capture:
    """The capture thread. Any thread may read its fields, and holds `mutex` to change anything between two frames."""

    def __init__(
        self,
        source: Source,
        ring: RingBuffer,
        follower: Follower | CameraFollower | None,
        announce: Callable[[float, str], None],
        tap: Callable[[Frames, float], None],
        until_s: float,
    ) -> None:
        """Prepare to capture. `tap` gets each block and its time 0 by `time.perf_counter`, and must not wait."""
        self.source = source
        self.follower = follower
        self.mutex = threading.RLock()
        self.newest = empty_frames(0)
        self.tap = tap
        self.failure = ""
        self.has_ended = False
        self._ring = ring
        self._announce = announce
        self._until_s = until_s
        self._origin: tuple[int, float] | None = (1, 0.0)
        self._arrived_s = time.perf_counter()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="capture", daemon=True)

    def start(self) -> None:
        sys.setswitchinterval(SWITCH_INTERVAL_S)
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join(timeout=5)  # A hung driver must not keep the recording from being closed.

    @property
    def origin_s(self) -> float:
        """The source's time at the recording's first frame. It holds once that frame has come."""
        return self._origin[1] if self._origin else 0.0

    def now_s(self) -> float:
        """Return the recording's time, which runs on by the host's clock while no frames come."""
        newest = self.newest
        silent_s = time.perf_counter() - self._arrived_s
        if not len(newest):
            return 0.0
        if self.source.is_delayed and self._origin and not self.has_ended:
            return max(time.perf_counter() - self.source.zero_s - self._origin[1], 0.0)
        is_interrupted = silent_s > _STALE_S and not self.source.can_wait
        return float(newest["time_s"][0]) + (silent_s if is_interrupted else 0.0)

    def time_at(self, host_s: float | None) -> float:
        """Return the recording's time at a moment by `time.perf_counter`, or else now."""
        if host_s is None or self._origin is None or not len(self.newest):
            return self.now_s()
        return max(host_s - self.source.zero_s - self._origin[1], 0.0)

    def restart_count(self, backlog: Frames) -> Frames:
        """Make the first of `backlog`, or else the next frame, frame 1 at time 0. Returns `backlog` so counted."""
        if len(backlog) and self._origin:
            number, time_s = int(backlog["number"][0]), float(backlog["time_s"][0])
            self._origin = (self._origin[0] + number - 1, self._origin[1] + time_s)
            _count_from(backlog, number, time_s)
        else:
            self._origin = None
        self.newest = backlog[-1:]
        return backlog

    def _run(self) -> None:
        try:
            with closing(self.source.frames(self._stop)) as blocks:
                for block in blocks:
                    wanted = block[block["time_s"] < self._until_s]
                    if len(wanted):
                        self._deliver(wanted)
                    if len(wanted) < len(block):
                        self.source.state = SourceState.ENDED
                        return
        except Exception as error:  # Reported to the user by whoever watches this thread.
            self.failure = str(error) or repr(error)
        finally:
            self.has_ended = True

    def _deliver(self, frames: Frames) -> None:
        while self.source.can_wait and self._ring.room() < len(frames):
            if self._stop.wait(0.002):
                return
        with self.mutex:
            announcements = self.follower.apply(frames) if self.follower else []
            self._origin = self._origin or (int(frames["number"][0]), float(frames["time_s"][0]))
            _count_from(frames, *self._origin)
            if self.follower and self.source.can_wait:
                frames["utc_ns"] = time.time_ns()
            self._ring.write(frames)
            self.newest = frames[-1:]
            self._arrived_s = time.perf_counter()
            self.tap(frames, self.source.zero_s + self._origin[1])
            for time_s, text in announcements:
                self._announce(time_s - self._origin[1], text)


def _count_from(frames: Frames, number: int, time_s: float) -> None:
    frames["number"] -= number - 1
    frames["time_s"] -= time_s
    if frames.dtype == CAMERA_FRAME:
        frames["landmarks"]["time_s"] = frames["time_s"]
