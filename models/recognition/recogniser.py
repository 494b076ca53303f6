"""The pipeline's middle: from segments of poses, through features and the network, to gestures."""

from collections.abc import Iterable
from functools import partial

from decoder.gestures import HISTORY_FRAMES, DecoderSettings, transitions_for
from models.recognition.feature_stream import FeatureStream
from models.recognition.model import Model
from models.recognition.network import NetworkStream
from models.recognition.segment_decoder import Recognised, SegmentDecoder
from models.recognition.segmentation import Poses, SegmentPart
from recorder.data.labels.postures import HeldPosture


class Recogniser:
    """Finds the gestures and postures in segments. Training, which keeps its segments, calls it directly."""

    def __init__(
        self, model: Model, settings: DecoderSettings | None = None, history_frames: int = HISTORY_FRAMES
    ) -> None:
        settings = settings or model.card.decoder
        transitions = transitions_for(model.card.hmm, settings)
        self._new_decoder = partial(SegmentDecoder, model, transitions, settings, history_frames)
        self._session = model.session
        self.restart()

    @property
    def provisional(self) -> tuple[str, float] | None:
        """The label and confidence of the gesture that seems to be under way."""
        early = self._network.peek(self._features.peek()) if self._network.answers_early else None
        return self._decoder.provisional(early)

    @property
    def posture(self) -> HeldPosture | None:
        """The posture that is still being held."""
        return self._decoder.posture

    def push(self, parts: Iterable[SegmentPart], recognised: Recognised) -> None:
        """Add to `recognised` whatever these parts make known."""
        for part in parts:
            if isinstance(part, Poses):
                self._decoder.receive(part.stamps)
                if len(features := self._features.push(part)):
                    self._decoder.decode(self._network.push(features), recognised)
            else:
                if len(features := self._features.finish()):
                    self._decoder.close(part.time_s, self._network.push(features), recognised)
                self.restart()

    def restart(self) -> None:
        """Begin a new segment."""
        self._features = FeatureStream()
        self._network = NetworkStream(self._session)
        self._decoder = self._new_decoder()
