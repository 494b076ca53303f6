"""Scoring a network on validation examples, and tuning the decoder on them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from decoder.events import Event
from decoder.gestures import DecoderSettings, GestureDecoder, transitions_for
from decoder.hmm import Hmm
from decoder.scoring import Score, pooled_score
from models.analysis import updates
from models.pipeline import Pipeline
from models.recognition.model import Model
from models.recognition.resampling import MODEL_FPS
from models.training.examples import Example
from recorder.data.classes import Classes
from recorder.data.frames import one_person_frames

# Tuned in this order, each from its first value, which stays unless another is better by more than chance.
_CANDIDATES = {
    "rest_power": (1.0, 0.7, 1.4, 2.1, 0.5, 3.0),
    "attention_weight": (0.0, -2.5, 2.5),
    "shortest_frames": (14, 10, 18, 7, 22),
}
_CLEAR_GAIN = 0.01
PLAIN = DecoderSettings(rest_power=1.0, attention_weight=0.0)


def validation_score(
    examples: Sequence[Example], posteriors: Sequence[NDArray[np.float32]], hmm: Hmm, settings: DecoderSettings
) -> Score:
    transitions = transitions_for(hmm, settings)
    pairs = []
    for example, example_posteriors in zip(examples, posteriors, strict=True):
        decoder = GestureDecoder(transitions, settings)
        detections = decoder.push(example_posteriors)[1] + decoder.finish()
        pairs.append((_trusted_events(detections, example), _trusted_events(example.gestures, example)))
    return pooled_score(pairs)


def model_score(model: Model, examples: Sequence[Example], classes: Classes) -> Score:
    """A finished model's score on examples of `classes`. Its detections of other classes are ignored."""
    index_of = {gesture.label: index for index, gesture in enumerate(classes)}
    pairs = []
    for example in examples:
        found = [
            e
            for update in updates(Pipeline(model), [one_person_frames(example.joints, MODEL_FPS)])
            for e in update.events
        ]
        segments = [(index_of[e.label], e.start_frame - 1, e.end_frame) for e in found if e.label in index_of]
        pairs.append((_trusted_events(segments, example), _trusted_events(example.gestures, example)))
    return pooled_score(pairs)


def tune_decoder(examples: Sequence[Example], posteriors: Sequence[NDArray[np.float32]], hmm: Hmm) -> DecoderSettings:
    settings = PLAIN
    for name, values in _CANDIDATES.items():
        trials = [replace(settings, **{name: value}) for value in values]  # type: ignore[arg-type]
        f1s = [validation_score(examples, posteriors, hmm, trial).f1 for trial in trials]
        settings = trials[f1s.index(max(f1s)) if max(f1s) > f1s[0] + _CLEAR_GAIN else 0]
    return settings


def _trusted_events(segments: Iterable[Sequence[float]], example: Example) -> list[Event]:
    spans = [(str(segment[0]), int(segment[1]), int(segment[2])) for segment in segments]
    return [Event(label, start + 1, stop, 0, 0) for label, start, stop in spans if example.trusts(start, stop)]
