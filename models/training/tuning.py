"""Scoring a network on validation recordings, and tuning the decoder on them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from decoder.gestures import DecoderSettings
from decoder.scoring import Score, pooled_score
from models.recognition.model import Model
from models.recognition.recogniser import Recogniser
from models.recognition.stretch import Recognised
from models.training.examples import CutRecording
from recorder.data.classes import Classes

# Tuned in this order, each from its first value, which stays unless another is better by more than chance.
_CANDIDATES = {
    "rest_power": (1.0, 0.7, 1.4, 2.1, 0.5, 3.0),
    "attention_weight": (0.0, -2.5, 2.5),
    "shortest_frames": (14, 10, 18, 7, 22),
}
_CLEAR_GAIN = 0.01
PLAIN = DecoderSettings(rest_power=1.0, attention_weight=0.0)


def validation_score(
    model: Model, recordings: Sequence[CutRecording], classes: Classes, settings: DecoderSettings | None = None
) -> Score:
    """By the recogniser and the scorer of `evaluate`. Detections outside `classes` are ignored."""
    recogniser, known = Recogniser(model, settings), {gesture.label for gesture in classes}
    pairs = []
    for recording in recordings:
        recogniser.push(recording.cuts, recognised := Recognised())
        pairs.append(recording.labels.scored_against(event for event in recognised.events if event.label in known))
    return pooled_score(pairs)


def tune_decoder(model: Model, recordings: Sequence[CutRecording]) -> tuple[DecoderSettings, Score]:
    score_of = cache(partial(validation_score, model, recordings, model.classes))
    settings = PLAIN
    for name, values in _CANDIDATES.items():
        trials = [replace(settings, **{name: value}) for value in values]  # type: ignore[arg-type]
        f1s = [score_of(trial).f1 for trial in trials]
        settings = trials[f1s.index(max(f1s)) if max(f1s) > f1s[0] + _CLEAR_GAIN else 0]
    return settings, score_of(settings)
