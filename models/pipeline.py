"""The one pipeline: a person's track goes in, and gestures, postures and a stress estimate come out.

track ► segments at 28 fps ► features ► BiLSTM ► AED ► Viterbi ► events ► stress

Live use, replay, analysis and evaluation all call it. It has no threads or clock of its own, and its
results don't depend on how the track is split into blocks.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from decoder.gestures import HISTORY_FRAMES, DecoderSettings
from models.measures.observed import Observed
from models.recognition.model import Model
from models.recognition.recogniser import Recogniser
from models.recognition.segment_decoder import Recognised
from models.recognition.segmentation import Segmenter
from models.stress.estimate import Estimator
from models.stress.rate_model import Count, rate_interval, ses_probability
from models.stress.trace import Reading, StressTrace
from recorder.data.clock import Clock
from recorder.data.frames import FRAME, SENSOR_FPS, one_person_frames
from recorder.data.labels.postures import HeldPosture
from recorder.data.sensor import Sensor, Space
from recorder.data.skeleton import JOINT_COUNT
from recorder.tracking.camera_frames import CAMERA_FRAME
from recorder.tracking.track import Track, track_of


@dataclass
class Update(Recognised):
    """What became known with one block."""

    readings: list[Reading] = field(default_factory=list)


class Pipeline:
    """Labels one recording from `sensor`. Without a `stress` trace it finds only gestures and postures."""

    def __init__(
        self,
        model: Model,
        sensor: Sensor,
        stress: StressTrace | None = None,
        settings: DecoderSettings | None = None,
        history_frames: int = HISTORY_FRAMES,
    ) -> None:
        model = model.for_space(sensor.space)
        model.require_space(sensor.space)
        self.stress = stress
        self._segmenter = Segmenter()
        self._recogniser = Recogniser(model, settings, history_frames)

    @property
    def provisional(self) -> tuple[str, float] | None:
        """The label and confidence of the gesture that seems to be under way."""
        return None if self._segmenter.is_in_gap else self._recogniser.provisional

    @property
    def posture(self) -> HeldPosture | None:
        """The posture that is still being held."""
        return self._recogniser.posture

    def push(self, track: Track) -> Update:
        """Label the next block."""
        update = Update()
        self._recogniser.push(self._segmenter.push(track), update)
        if self.stress is not None:
            update.readings = self.stress.push(track, update.events)
        return update

    def finish(self) -> Update:
        """Close the open gesture at the end of the recording."""
        update = Update()
        self._recogniser.push(self._segmenter.finish(), update)
        return update

    def run(self, blocks: Iterable[Track]) -> Iterator[Update]:
        """Label a whole recording, yielding an update for each block and one for its end."""
        yield from map(self.push, blocks)
        yield self.finish()

    def restart(self) -> None:
        """Forget whatever gesture is under way."""
        self._segmenter = Segmenter()
        self._recogniser.restart()


def warm_up(model: Model) -> None:
    """Compile the kernels, or load them from the cache."""
    stress = StressTrace(Estimator(model.classes), Observed(Clock(SENSOR_FPS)))
    pipeline = Pipeline(model, Sensor(space=model.card.space), stress)
    frames = one_person_frames(np.ones((60, JOINT_COUNT, 3)), SENSOR_FPS)
    if model.card.space == Space.IMAGE_2D:
        skeletons, frames = frames, np.zeros(len(frames), CAMERA_FRAME)
        frames[list(FRAME.names or ())] = skeletons
    pipeline.push(track_of(frames))
    pipeline.finish()
    ses_probability(Count(1, 1.0))
    rate_interval(Count(1, 1.0))
