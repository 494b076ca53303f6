"""Turning `--source` into a source, and choosing where a recording goes."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from app.live.camera.source import open_camera
from app.live.monitor import Monitor
from app.study.recordings import find_one_recording
from models.recognition.model import Model
from models.simulation.demo import demo_frames
from models.stress.baseline import StressOptions
from recorder.data.clock import clock_of
from recorder.data.details import Kind, Purpose
from recorder.data.frames import SENSOR_FPS
from recorder.data.labels.label_set import Role
from recorder.data.recording import Recording
from recorder.data.sensor import Sensor
from recorder.errors import InputError
from recorder.files.hints import Hints
from recorder.files.paths import File
from recorder.files.user_folder import user_folder
from recorder.live.kinect.declarations import NoRuntimeError
from recorder.live.kinect.source import KinectSource
from recorder.live.sources import PacedSource, Source
from recorder.session.access import unchecked_details
from recorder.session.database import SUFFIX, file_stem, unused_path

KINECT, CAMERA, DEMO = "kinect", "camera", "demo"


@dataclass(kw_only=True)
class RehearsalSource(PacedSource):
    """A stored recording, played as if it were live."""

    recording: Recording


def open_source(name: str, speed: float = 1.0, hints: Hints | None = None) -> Source:
    """Return the device or the demo of this name, or else a rehearsal of the recording at this path."""
    hints = hints or Hints()
    word, _, camera_name = name.partition(":")
    if word.lower() == CAMERA:
        return open_camera(camera_name, hints)
    if name.lower() == KINECT:
        hints.refuse_all_but((), "the Kinect")
        return KinectSource()
    if name.lower() == DEMO:
        hints.refuse_all_but((), "the demo")
        return PacedSource(demo_frames, DEMO, Sensor(), Purpose.DEMO, SENSOR_FPS, speed)
    recording = find_one_recording(Path(name), hints)
    details = recording.details()
    next(recording.frames(), None)  # A file that can't be read is refused before anything is recorded.
    purpose = Purpose.DEMO if details.purpose == Purpose.DEMO else Purpose.REHEARSAL
    return RehearsalSource(
        recording.frames, recording.name, details.sensor, purpose, details.fps, speed, hints.person, recording=recording
    )


def default_source() -> Source:
    """Return the Kinect, or the demo where there is no Kinect runtime. A loose cable never turns into the demo."""
    try:
        return KinectSource()
    except NoRuntimeError:
        return open_source(DEMO)


def default_folder() -> Path:
    """Return the folder for sessions outside a study. Documents is often synchronised to a cloud, so it is not used."""
    return user_folder() / "sessions"


def free_path(folder: Path, participant: str, kind: Kind) -> Path:
    """Return an unused path for a session, named after the participant and the present time."""
    stem = f"{file_stem(participant)}_{datetime.now():%Y-%m-%d_%H%M%S}{f'_{kind}' if kind.mark else ''}"
    return unused_path(folder, stem)


def sessions_of(participant: str, folder: Path) -> list[Path]:
    """Return a folder's sessions that store this code, in any letter case. Their file names may have changed."""
    paths = []
    for path in sorted(folder.glob(f"*{SUFFIX}")):
        with suppress(InputError):
            if unchecked_details(File(path)).participant.strip().casefold() == participant.casefold():
                paths.append(path)
    return paths


def replay_monitor(recording: Recording, model: Model, options: StressOptions, speed: float) -> Monitor:
    """Return a monitor that replays a recording. The model that labelled it live gets exactly what it got then."""
    details = recording.details()
    model = model.for_recording(recording)
    is_same_model = any(labels.role == Role.LIVE and labels.author == model.hash for labels in recording.label_sets())
    blocks = recording.raw_frames if is_same_model else recording.frames
    interruptions = recording.extras.interruptions() if is_same_model else []
    next(blocks(), None)
    if options.baseline:
        options.require_within(recording.origin, clock_of(recording).duration_s)
    source = PacedSource(blocks, recording.name, details.sensor, details.purpose, details.fps, speed)
    options = options.in_study(recording.context.stress_model)
    return Monitor(source, model, options, replaying=details, interruptions=interruptions)
