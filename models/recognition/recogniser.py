"""From a recording's stretches to its gestures."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from decoder.gestures import HISTORY_FRAMES, DecoderSettings, transitions_for
from models.recognition.cutting import Cut, Poses
from models.recognition.model import Model
from models.recognition.stretch import Recognised, Stretch
from recorder.data.postures import HeldPosture


class Recogniser:
    """All that the pipeline, scoring and the choice of a checkpoint know of how gestures are found."""

    def __init__(
        self, model: Model, settings: DecoderSettings | None = None, history_frames: int = HISTORY_FRAMES
    ) -> None:
        settings = settings or model.card.decoder
        transitions = transitions_for(model.card.hmm, settings)
        self._new_stretch = partial(Stretch, model, transitions, settings, history_frames)
        self._stretch = self._new_stretch()

    @property
    def provisional(self) -> tuple[str, float] | None:
        """The label and confidence of the gesture that seems to be under way."""
        return self._stretch.provisional

    @property
    def posture(self) -> HeldPosture | None:
        """The spell that has not ended yet."""
        return self._stretch.posture

    def push(self, cuts: Iterable[Cut], recognised: Recognised) -> None:
        for cut in cuts:
            if isinstance(cut, Poses):
                self._stretch.push(cut, recognised)
            else:
                self._stretch.close(cut.time_s, recognised)
                self.restart()

    def restart(self) -> None:
        self._stretch = self._new_stretch()
