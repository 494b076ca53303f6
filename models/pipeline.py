"""The one pipeline: frames in, gestures and a stress estimate out.

participant ► 28 fps ► features ► BiLSTM ► AED ► Viterbi ► events ► stress

Live use, replay, analysis and evaluation all call it. It has no threads or clock of its own, and its
results don't depend on how the frames are split into blocks.
"""

from dataclasses import dataclass, field

import numpy as np

from decoder.gestures import HISTORY_FRAMES, DecoderSettings, transitions_for
from models.recognition.model import Model
from models.recognition.stretch import MAX_BLOCK_FRAMES, Recognised, Stretch
from models.stress.estimate import Estimator
from models.stress.trace import Reading, StressTrace
from recorder.data.frames import SENSOR_FPS, Frames, one_person_frames
from recorder.data.skeleton import JOINT_COUNT
from recorder.tracking.sight import sights_of


@dataclass
class Update(Recognised):
    readings: list[Reading] = field(default_factory=list)


class Pipeline:
    def __init__(
        self,
        model: Model,
        stress: StressTrace | None = None,
        settings: DecoderSettings | None = None,
        history_frames: int = HISTORY_FRAMES,
    ) -> None:
        self.stress = stress or StressTrace(Estimator(model.classes))
        self._model, self._history_frames = model, history_frames
        self._settings = settings or model.card.decoder
        self._transitions = transitions_for(model.card.hmm, self._settings)
        self._time_s = 0.0
        self.restart()

    @property
    def provisional(self) -> tuple[str, float] | None:
        """The label and confidence of the gesture that seems to be under way."""
        return self._stretch.provisional

    def push(self, frames: Frames) -> Update:
        update = Update()
        while len(frames):
            block, known = frames[:MAX_BLOCK_FRAMES], len(update.events)
            sights = self._stretch.push(block, update).tolist()
            times_s = block["time_s"].tolist()
            if len(sights) < len(block):
                # A long gap, or another person: the open gesture ends here.
                self._stretch.close(times_s[len(sights)], update)
                self.restart()
            update.readings += self.stress.push(times_s[: len(sights)], sights, update.events[known:])
            self._time_s = times_s[-1]
            frames = frames[len(sights) :]
        return update

    def finish(self) -> Update:
        """The recording has ended: close the open gesture."""
        update = Update()
        self._stretch.close(self._time_s, update)
        self.restart()
        return update

    def restart(self) -> None:
        """Forget whatever gesture is under way."""
        self._stretch = Stretch(self._model, self._transitions, self._settings, self._history_frames)


def warm_up(model: Model) -> None:
    """Compile the kernels, or load them from the cache."""
    frames, pipeline = one_person_frames(np.ones((60, JOINT_COUNT, 3)), SENSOR_FPS), Pipeline(model)
    sights_of(frames)
    pipeline.push(frames)
    pipeline.finish()
