"""From a recording's stretches to its gestures."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from decoder.gestures import HISTORY_FRAMES, DecoderSettings, transitions_for
from models.recognition.feature_stream import Features, FeatureStream
from models.recognition.model import Model
from models.recognition.network import NetworkOutput, NetworkStream
from models.recognition.segment_decoder import Recognised, SegmentDecoder
from models.recognition.segmentation import Poses, SegmentPart
from recorder.data.labels.postures import HeldPosture
from recorder.files.ahead import read_ahead


class Recogniser:
    """All that the pipeline, scoring and the choice of a checkpoint know of how gestures are found.

    Each cut is described, answered and decoded. These three steps share no state.
    """

    def __init__(
        self, model: Model, settings: DecoderSettings | None = None, history_frames: int = HISTORY_FRAMES
    ) -> None:
        settings = settings or model.card.decoder
        transitions = transitions_for(model.card.hmm, settings)
        self._new_stretch = partial(SegmentDecoder, model, transitions, settings, history_frames)
        self._session = model.session
        self.restart()

    @property
    def provisional(self) -> tuple[str, float] | None:
        """The label and confidence of the gesture that seems to be under way."""
        early = self._network.peek(self._features.peek()) if self._network.answers_early else None
        return self._stretch.provisional(early)

    @property
    def posture(self) -> HeldPosture | None:
        """The spell that has not ended yet."""
        return self._stretch.posture

    def push(self, cuts: Iterable[SegmentPart], recognised: Recognised) -> None:
        for cut in cuts:
            self._decode(cut, self._answer(cut, self._describe(cut)), recognised)

    def read(self, cuts: Iterable[SegmentPart]) -> Iterator[Recognised]:
        """As `push`, but quicker for a whole recording: each step has a thread, so the network waits for neither."""
        described = read_ahead((cut, self._describe(cut)) for cut in cuts)
        for cut, answers in read_ahead((cut, self._answer(cut, features)) for cut, features in described):
            self._decode(cut, answers, recognised := Recognised())
            yield recognised

    def restart(self) -> None:
        self._features = FeatureStream()
        self._network = NetworkStream(self._session)
        self._stretch = self._new_stretch()

    def _describe(self, cut: SegmentPart) -> Features:
        if isinstance(cut, Poses):
            return self._features.push(cut)
        ended, self._features = self._features, FeatureStream()
        return ended.finish()

    def _answer(self, cut: SegmentPart, features: Features) -> NetworkOutput | None:
        answers = self._network.push(features) if len(features) else None
        if not isinstance(cut, Poses):
            self._network = NetworkStream(self._session)
        return answers

    def _decode(self, cut: SegmentPart, answers: NetworkOutput | None, recognised: Recognised) -> None:
        if isinstance(cut, Poses):
            self._stretch.receive(cut.stamps)
            if answers:
                self._stretch.decode(answers, recognised)
        elif answers:
            self._stretch.close(cut.time_s, answers, recognised)
            self._stretch = self._new_stretch()
