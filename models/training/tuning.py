"""Scoring a network on validation recordings, and tuning the decoder on them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from decoder.gestures import DecoderSettings
from decoder.scoring import Score, match, score_by_label
from models.recognition.confidence import Calibration, log_odds, same_group
from models.recognition.model import Model
from models.training.examples import SegmentedRecording

Settings = TypeVar("Settings", bound=DecoderSettings)

DECODER_CANDIDATES: Mapping[str, Sequence[Any]] = {
    "rest_power": (1.0, 0.7, 1.4, 2.1, 0.5, 3.0),
    "attention_weight": (0.0, -2.5, 2.5),
    "shortest_frames": (14, 10, 18, 7, 22),
}
_CLEAR_GAIN, _CLEAR_GAIN_EVENTS = 0.01, 3
_FEWEST_OF_EACH_OUTCOME = 40
PLAIN = DecoderSettings(rest_power=1.0, attention_weight=0.0, lag_frames=5)


def class_scores(model: Model, recordings: Sequence[SegmentedRecording]) -> dict[str, Score]:
    return score_by_label(one.scored(one.detected_by(model)) for one in recordings)


def validation_score(model: Model, recordings: Sequence[SegmentedRecording]) -> Score:
    return sum(class_scores(model, recordings).values(), Score())


def fit_calibration(model: Model, recordings: Sequence[SegmentedRecording]) -> Calibration | None:
    """Fit the events' confidence to how often their group is right. Return None with too few of either outcome."""
    uncalibrated = replace(model, card=replace(model.card, calibration=Calibration()))
    index_of = {gesture.label: index for index, gesture in enumerate(model.classes)}
    is_same_group = same_group(model.classes)
    odds, outcomes = [], []
    for found, labelled in (one.scored(one.detected_by(uncalibrated)) for one in recordings):
        right = {
            a
            for a, b in match(found, labelled, same_label=False)
            if is_same_group[index_of[found[a].label], index_of[labelled[b].label]]
        }
        odds += [log_odds(event.confidence) for event in found]
        outcomes += [index in right for index in range(len(found))]
    if min(outcomes.count(True), outcomes.count(False)) < _FEWEST_OF_EACH_OUTCOME:
        return None
    signs = np.where(outcomes, 1, -1)

    def log_loss(line: NDArray[np.float64]) -> float:
        return float(np.logaddexp(0, -signs * np.polyval(line, odds)).mean())

    return Calibration(*minimize(log_loss, (1.0, 0.0)).x.round(4).tolist())


def tune_decoder(model: Model, recordings: Sequence[SegmentedRecording]) -> DecoderSettings:
    def score(settings: DecoderSettings) -> Score:
        return validation_score(replace(model, card=replace(model.card, decoder=settings)), recordings)

    return tuned(PLAIN, DECODER_CANDIDATES, score)


def tuned(settings: Settings, candidates: Mapping[str, Sequence[Any]], score: Callable[[Settings], Score]) -> Settings:
    """Tune the settings field by field. Each keeps its value, the first candidate, unless another is clearly better."""
    first = score(settings)
    f1, clear_gain = first.f1, max(_CLEAR_GAIN, _CLEAR_GAIN_EVENTS / max(first.labelled, 1))
    for name, values in candidates.items():
        f1s = {value: score(replace(settings, **{name: value})).f1 for value in values[1:]}
        if f1s[best := max(f1s, key=f1s.__getitem__)] > f1 + clear_gain:
            settings, f1 = replace(settings, **{name: best}), f1s[best]
    return settings
