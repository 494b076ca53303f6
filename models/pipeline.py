"""The one pipeline: frames in, gestures, postures and a stress estimate out.

participant ► stretches at 28 fps ► features ► BiLSTM ► AED ► Viterbi ► events ► stress

Live use, replay, analysis and evaluation all call it. It has no threads or clock of its own, and its
results don't depend on how the frames are split into blocks.
"""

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
from recorder.data.frames import SENSOR_FPS, Frames, one_person_frames
from recorder.data.labels.postures import HeldPosture
from recorder.data.skeleton import JOINT_COUNT


@dataclass
class Update(Recognised):
    readings: list[Reading] = field(default_factory=list)


class Pipeline:
    """Without a `stress` trace it finds only gestures and postures, and measures no movement."""

    def __init__(
        self,
        model: Model,
        stress: StressTrace | None = None,
        settings: DecoderSettings | None = None,
        history_frames: int = HISTORY_FRAMES,
    ) -> None:
        self.stress = stress
        self._segmenter = Segmenter()
        self._recogniser = Recogniser(model, settings, history_frames)

    @property
    def provisional(self) -> tuple[str, float] | None:
        return None if self._segmenter.is_in_gap else self._recogniser.provisional

    @property
    def posture(self) -> HeldPosture | None:
        """The spell that has not ended yet."""
        return self._recogniser.posture

    def push(self, frames: Frames) -> Update:
        update = Update()
        self._recogniser.push(self._segmenter.push(frames), update)
        if self.stress is not None:
            update.readings = self.stress.push(frames, update.events)
        return update

    def finish(self) -> Update:
        """The recording has ended: close the open gesture."""
        update = Update()
        self._recogniser.push(self._segmenter.finish(), update)
        return update

    def restart(self) -> None:
        """Forget whatever gesture is under way."""
        self._segmenter = Segmenter()
        self._recogniser.restart()


def warm_up(model: Model) -> None:
    """Compile the kernels, or load them from the cache."""
    pipeline = Pipeline(model, StressTrace(Estimator(model.classes), Observed(Clock(SENSOR_FPS))))
    pipeline.push(one_person_frames(np.ones((60, JOINT_COUNT, 3)), SENSOR_FPS))
    pipeline.finish()
    ses_probability(Count(1, 1.0))
    rate_interval(Count(1, 1.0))
