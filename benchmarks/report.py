"""The report: how often its intervals cover the truth in simulated studies, and how long a large one takes."""

import math
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from app.study.plan import STUDY_FILE
from benchmarks.inputs import best_times, smglive
from benchmarks.stored_sessions import write_session
from models.evaluation.effects import CodedSample, TooFewError, corrected_ratio, rate_ratio, width_after_coding
from models.recognition.model import load_model
from models.stress.rate_model import BURSTINESS, GAMMA_SHAPE, NES_MEAN, STATE_MINUTES

STUDIES, SEED = 1000, 27
CLIPS = 10  # In each person's phase.
# How much a person's rate varies from phase to phase, as a gamma's shape. With it, the two halves of a recording differ
# as in SMG's labels, where the log of their ratio has an SD of 0.41 beyond Poisson's.
PHASE_SHAPE = 12
# The share of gestures that each finds, and the gestures a minute that it invents in A and in B.
GOOD, INVENTING = (0.9, (0.3, 0.3)), (0.9, (0.0, 3.0))


def simulate(random, people, ratio, *, paired=True):
    """Return the gestures and the seconds in each clip, as `[person, side, clip]`, with SMG's spread between people."""
    per_s = random.gamma(GAMMA_SHAPE, NES_MEAN / STATE_MINUTES / 60 / GAMMA_SHAPE, (people, 1)) * [1, ratio]
    per_s *= random.gamma(PHASE_SHAPE, 1 / PHASE_SHAPE, per_s.shape)
    seconds = 60 * STATE_MINUTES * random.uniform(0.7, 1, per_s.shape)
    if not paired:
        seconds *= np.eye(2)[np.arange(people) % 2]
    seconds = np.repeat(seconds[..., None] / CLIPS, CLIPS, axis=2)
    burst = BURSTINESS - 1
    return random.poisson(random.gamma(per_s[..., None] * seconds / burst, burst)).astype(float), seconds


def plain_coverage(studies, people, ratio, seed, *, paired=True):
    """Return the share of intervals that hold the true ratio, and the share of studies that are given none."""
    random, hits = np.random.default_rng([seed, people, round(10 * ratio), paired]), []
    for _ in range(studies):
        gestures, seconds = simulate(random, people, ratio, paired=paired)
        with suppress(TooFewError):
            hits.append(_covers(rate_ratio(gestures.sum(axis=2), seconds.sum(axis=2)), ratio))
    return {"covers": round(float(np.mean(hits)), 3), "no_figure": (studies - len(hits)) / studies}


def correction(studies, people, ratio, detector, seed, *, whole_sessions=False):
    """Score the intervals of studies in which a fifth is coded. Widths are medians, on the log scale.

    A study that is given no figure counts as a miss.
    """
    random, found = np.random.default_rng([seed, people, round(10 * ratio), whole_sessions]), []
    recall, invented_per_min = detector
    for _ in range(studies):
        gestures, seconds = simulate(random, people, ratio)
        restless = random.gamma(4, 1 / 4, (people, 1, 1))  # It invents more for some people than for others.
        invented = random.poisson(restless * np.reshape(invented_per_min, (2, 1)) * seconds / 60)
        detected = (random.binomial(gestures.astype(int), recall) + invented).astype(float)
        turn = np.arange(people)[:, None, None] / people if whole_sessions else np.arange(CLIPS) / CLIPS
        fifth, twice = (
            CodedSample(*((one * (turn < share)).sum(axis=2) for one in (seconds, gestures, detected)))
            for share in (0.2, 0.4)
        )
        detected, seconds = detected.sum(axis=2), seconds.sum(axis=2)
        is_coded = fifth.seconds.all(axis=1)
        with suppress(TooFewError):
            corrected = corrected_ratio(detected, seconds, fifth)
            alone = rate_ratio(fifth.coded[is_coded], fifth.seconds[is_coded])
            found.append(
                (
                    _covers(corrected, ratio),
                    _covers(rate_ratio(detected, seconds), ratio),
                    _width(corrected) / _width(alone),
                    width_after_coding(detected, seconds, fifth, 0.4),
                    _width(corrected_ratio(detected, seconds, twice)) / _width(corrected),
                )
            )
    names = ("width_vs_coded_alone", "doubling_forecast", "doubling_gave")
    covers, plain_covers = np.sum(found, axis=0)[:2] / studies
    medians = dict(zip(names, np.median(found, axis=0)[2:].round(2).tolist(), strict=True))
    return {"covers": float(covers), "plain_covers": float(plain_covers), **medians}


def coverage():
    results = {}
    for people in (10, 40):
        for ratio in (1.0, 1.5):
            cell = f"{people}_people_ratio_{ratio:g}"
            results[f"paired_{cell}"] = plain_coverage(STUDIES, people, ratio, SEED)
            results[f"groups_{cell}"] = plain_coverage(STUDIES, people, ratio, SEED, paired=False)
        for name, detector, ratio in (("inventing", INVENTING, 1.0), ("good", GOOD, 1.5)):
            results[f"{name}_{people}_people"] = correction(STUDIES, people, ratio, detector, SEED)
            if people == 40:
                whole = correction(STUDIES, people, ratio, detector, SEED, whole_sessions=True)
                results[f"{name}_{people}_people_whole_sessions"] = whole
    return results


def measure(_data):
    with tempfile.TemporaryDirectory() as name:
        study, model = Path(name, "study"), load_model()
        study.mkdir()
        (study / STUDY_FILE).touch()
        for person in range(60):
            write_session(study / f"P{person}.smglive", 1200, model, person)
        arguments = ("report", study, "--compare", "rest,task", "--out", Path(name, "report.html"), "--force")
        (report_s,) = best_times(lambda: smglive(*arguments), repeats=2)
    return coverage() | {"report_60_people_s": report_s}


def _covers(contrast, truth):
    return contrast.low <= truth <= contrast.high


def _width(contrast):
    return math.log(contrast.high / contrast.low)
