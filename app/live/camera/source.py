"""A camera as a source: one thread reads its pictures, and the capture thread finds the people in them."""

import threading
import time
from collections import deque
from collections.abc import Generator, Mapping
from typing import ClassVar, NamedTuple

from app.live.camera.reader import CameraReader, Shot, ShotQueue
from models.pose.image import Crop, Image
from models.pose.networks import PoseNetworks
from models.pose.tracker import PoseTracker
from models.pose.video import installed_networks
from recorder.data.details import Purpose
from recorder.data.frames import Frames
from recorder.data.landmarks import Landmarks
from recorder.data.sensor import Sensor, camera_sensor
from recorder.files.hints import Hints
from recorder.live.sources import Source, SourceState
from recorder.tracking.camera_frames import camera_frames
from recorder.video.camera import FPS, Camera, Fault, VideoFrame, choose_camera, list_cameras, switched_on

_WAIT_S = 0.2
_SILENT_S = 1.0
_PREVIEWS = 4
_LONGEST_GOOD_STRIDE = 3
_TOO_SLOW = "The computer can't keep up, so gestures may be missed: close other programs."


class Preview(NamedTuple):
    """A picture, and the block of one frame that was made from it."""

    picture: VideoFrame
    frame: Frames


class CameraSource(Source):
    """A camera that is on while `frames` runs. It survives a replug, and skips pictures that it has no time for."""

    purpose = Purpose.REAL
    fps = float(FPS)
    advice: ClassVar[Mapping[SourceState, str]] = {**Source.advice, SourceState.NO_FRAMES: Fault.SILENT.cure}
    gives_pictures = True
    is_delayed = True

    def __init__(self, camera: Camera, sensor: Sensor, networks: PoseNetworks, person: str | None = None) -> None:
        assert sensor.picture_size is not None
        self.name, self.sensor, self.person = camera.name, sensor, person
        self.previews: tuple[Preview, ...] = ()  # The latest few, oldest first.
        self._camera, self._networks = camera, networks
        self._queue = ShotQueue()
        self._reader = CameraReader(camera, sensor.picture_size, self._receive)
        self._count = 0

    def afresh(self) -> "CameraSource":
        return CameraSource(self._camera, self.sensor, self._networks, self.person)

    @property
    def fault(self) -> Fault | None:
        """What keeps pictures from coming, if anything does."""
        return self._reader.fault or (Fault.SILENT if self.state == SourceState.NO_FRAMES else None)

    def status(self, newest: Frames) -> tuple[str, str]:
        if self.state != SourceState.ENDED and (fault := self.fault):
            return fault.status, fault.cure
        status, advice = super().status(newest)
        is_behind = self.state == SourceState.FLOWING and self._queue.stride > _LONGEST_GOOD_STRIDE
        return status, f"{_TOO_SLOW} {advice}".strip() if is_behind else advice

    def frames(self, stop: threading.Event) -> Generator[Frames, None, None]:
        tracker = PoseTracker(self._networks)
        pushed: deque[Shot] = deque()  # Those whose landmarks the tracker has yet to give.
        taken_s = time.perf_counter()
        with self._reader:
            while not stop.is_set():
                if self._reader.crash:
                    raise self._reader.crash
                if shot := self._queue.take(_WAIT_S):
                    pushed.append(shot)
                    landmarks = tracker.push(Image.from_frame(shot.picture), shot.time_s)
                    self.state, self.skipped, taken_s = SourceState.FLOWING, self._queue.skipped, time.perf_counter()
                else:
                    landmarks = tracker.finish()
                    if self._reader.fault or (self._count and time.perf_counter() - taken_s > _SILENT_S):
                        self.state = SourceState.NO_FRAMES
                if len(landmarks):
                    yield self._frames_of(landmarks, [pushed.popleft() for _ in landmarks])

    def _receive(self, shot: Shot) -> None:
        self.zero_s = self._reader.clock.zero_s
        self._queue.put(shot)
        if on_picture := self.on_picture:
            on_picture(shot.picture, shot.time_s)

    def _frames_of(self, landmarks: Landmarks, shots: list[Shot]) -> Frames:
        frames = camera_frames(landmarks, self.sensor, self._count + 1)
        self._count += len(frames)
        frames["sensor_ticks"] = [shot.ticks for shot in shots]
        frames["utc_ns"] = [shot.utc_ns for shot in shots]
        previews = [Preview(shot.picture, frames[[index]]) for index, shot in enumerate(shots)]
        self.previews = (*self.previews, *previews)[-_PREVIEWS:]
        return frames


def open_camera(wanted: str, hints: Hints) -> CameraSource:
    """Return the camera that `choose_camera` picks, after switching it on for one picture to learn its size.

    Raises `MissingPoseModelsError` before any camera is switched on, and `CameraError` for one that can't be read.
    """
    hints.refuse_all_but(("mirrored", "person"), "a camera")
    networks = installed_networks()
    camera = choose_camera(wanted, list_cameras())
    with switched_on(camera) as pictures:
        image = Image.from_frame(next(pictures))
    image.cut(Crop(image.centre, -1j), 1)  # Compiles its kernel now, which later would cost frames.
    return CameraSource(camera, camera_sensor(image.size, is_mirrored=hints.mirrored), networks, hints.person)
