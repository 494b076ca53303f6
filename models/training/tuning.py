"""Scoring a network on validation recordings, and tuning the decoder on them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from decoder.events import Event
from decoder.gestures import DecoderSettings
from decoder.scoring import Score, match, pooled_score, score_by_label
from models.recognition.confidence import Calibration, log_odds, same_group
from models.recognition.model import Model
from models.recognition.recogniser import Recogniser
from models.recognition.segment_decoder import Recognised
from models.training.examples import SegmentedRecording

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Settings = TypeVar("Settings", bound="DataclassInstance")

DECODER_CANDIDATES: Mapping[str, Sequence[float]] = {
    "rest_power": (1.0, 0.7, 1.4, 2.1, 0.5, 3.0),
    "attention_weight": (0.0, -2.5, 2.5),
    "shortest_frames": (14, 10, 18, 7, 22),
}
_CLEAR_GAIN, _CLEAR_GAIN_EVENTS = 0.01, 3
_FEWEST_OF_EACH_VERDICT = 40
PLAIN = DecoderSettings(rest_power=1.0, attention_weight=0.0, lag_frames=5)


def validation_score(
    model: Model, recordings: Sequence[SegmentedRecording], settings: DecoderSettings | None = None
) -> Score:
    """By the recogniser and the scorer of `evaluate`."""
    return pooled_score(_found_and_labelled(model, recordings, settings))


def class_scores(model: Model, recordings: Sequence[SegmentedRecording]) -> dict[str, Score]:
    return score_by_label(_found_and_labelled(model, recordings, None))


def fit_calibration(
    model: Model, recordings: Sequence[SegmentedRecording], settings: DecoderSettings
) -> Calibration | None:
    """None where the recordings hold too few right and wrong events to tell."""
    uncalibrated = replace(model, card=replace(model.card, calibration=Calibration()))
    index_of = {gesture.label: index for index, gesture in enumerate(model.classes)}
    is_kin = same_group(model.classes)
    odds, verdicts = [], []
    for found, labelled in _found_and_labelled(uncalibrated, recordings, settings):
        right = {
            a
            for a, b in match(found, labelled, same_label=False)
            if is_kin[index_of[found[a].label], index_of[labelled[b].label]]
        }
        odds += [log_odds(event.confidence) for event in found]
        verdicts += [index in right for index in range(len(found))]
    if min(verdicts.count(True), verdicts.count(False)) < _FEWEST_OF_EACH_VERDICT:
        return None
    signs = np.where(verdicts, 1, -1)

    def log_loss(line: NDArray[np.float64]) -> float:
        return float(np.logaddexp(0, -signs * np.polyval(line, odds)).mean())

    return Calibration(*minimize(log_loss, (1.0, 0.0)).x.round(4).tolist())


def tune_decoder(model: Model, recordings: Sequence[SegmentedRecording]) -> DecoderSettings:
    return tuned(PLAIN, DECODER_CANDIDATES, partial(validation_score, model, recordings))


def tuned(
    settings: Settings, candidates: Mapping[str, Sequence[float]], score: Callable[[Settings], Score]
) -> Settings:
    """Field by field, each from its first value, which stays unless another is better by more than chance."""
    score_of = cast(Callable[[Settings], Score], cache(score))
    clear_gain = max(_CLEAR_GAIN, _CLEAR_GAIN_EVENTS / max(score_of(settings).labelled, 1))
    for name, values in candidates.items():
        trials = [replace(settings, **{name: value}) for value in values]
        f1s = [score_of(trial).f1 for trial in trials]
        settings = trials[f1s.index(max(f1s)) if max(f1s) > f1s[0] + clear_gain else 0]
    return settings


def _found_and_labelled(
    model: Model, recordings: Sequence[SegmentedRecording], settings: DecoderSettings | None
) -> Iterator[tuple[Sequence[Event], Sequence[Event]]]:
    recogniser = Recogniser(model, settings)
    for recording in recordings:
        recogniser.push(recording.cuts, recognised := Recognised())
        yield recording.scored(recognised.events)
