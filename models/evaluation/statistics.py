"""Describing a labelled set, as the paper's section 3.4 does."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from decoder.event_columns import EventColumns
from models.measures.counts import SHORTEST_OBSERVED_S, Counts, Rate, Tally, micro_gestures
from models.measures.coverage import Coverage
from models.stress.graph import Matrix
from recorder.data.classes import Classes, GestureClass
from recorder.data.details import Condition, Phase


@dataclass(frozen=True)
class Subject:
    """One recording's labels. A person may have several."""

    person: str
    fps: float
    events: EventColumns
    phases: Sequence[Phase]  # Those labelled SES or NES.
    coverage: Coverage


def describe(subjects: Sequence[Subject], classes: Classes) -> dict[str, Any]:
    totals = sum((subject.events.labels.counts() for subject in subjects), Counter())
    micro = {gesture.label for gesture in classes if gesture.micro_gesture}
    counts = counts_by_person(subjects, classes)
    return {
        "recordings": len(subjects),
        "subjects": len(counts),
        "gestures": totals.total(),
        "micro_gestures": sum(totals[label] for label in micro),
        "per_class": {c.label: _durations(subjects, c.label) for c in classes},
        "subject_correlation": _correlation(np.array(list(counts.values()))),
        "states": _compare_states(subjects, classes),
    }


def counts_by_person(subjects: Sequence[Subject], classes: Classes) -> dict[str, list[int]]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for subject in subjects:
        counts[subject.person].update(subject.events.labels.counts())
    return {person: [own[gesture.label] for gesture in classes] for person, own in counts.items()}


def _durations(subjects: Sequence[Subject], label: str) -> dict[str, float | None]:
    own = [(one.events.take(one.events.labels.where(label.__eq__)), one.fps) for one in subjects]
    frames = np.concatenate([events.frame_counts for events, _ in own])
    durations_s = np.concatenate([events.durations_s(fps) for events, fps in own])
    measures: dict[str, Any] = {"median": np.median, "mean": np.mean, "shortest": np.min, "longest": np.max}
    return {
        "count": len(frames),
        **{f"{name}_frames": float(measure(frames)) if len(frames) else None for name, measure in measures.items()},
        "median_s": float(np.median(durations_s, overwrite_input=True)) if len(frames) else None,
    }


def _correlation(counts: Matrix) -> dict[str, float] | None:
    """Pearson's r between each two people's counts per class."""
    varied = counts[counts.std(axis=1) > 0]
    if len(varied) < 2:
        return None
    pairs = np.corrcoef(varied)[np.triu_indices(len(varied), 1)]
    spread = {"mean": float(pairs.mean()), "lowest": float(pairs.min()), "highest": float(pairs.max())}
    return spread | {"pairs": len(pairs)}


def _compare_states(subjects: Sequence[Subject], classes: Classes) -> dict[str, dict[str, float | None]] | None:
    def paired_rates(counted: Sequence[GestureClass]) -> list[tuple[Rate, Rate]]:
        """Each person's under SES and NES. Legs that were hidden in one state are left out of both."""
        tallies: defaultdict[str, dict[Condition | None, Tally]] = defaultdict(lambda: defaultdict(Tally))
        for subject in subjects:
            for phase in subject.phases:
                counts = Counts(subject.events, classes, subject.coverage, [(phase.start_s, phase.end_s)])
                tallies[subject.person][phase.condition] += counts.tally(counted)
        return [
            (ses.rate(with_legs=nes.has_legs), nes.rate(with_legs=ses.has_legs))
            for ses, nes in ((own[Condition.SES], own[Condition.NES]) for own in tallies.values())
            if min(ses.observed_s, nes.observed_s) >= SHORTEST_OBSERVED_S
        ]

    def test(pairs: list[tuple[Rate, Rate]], measure: Callable[[Rate], float]) -> dict[str, float | None]:
        return _paired_test(*np.array([list(map(measure, pair)) for pair in pairs], float).T)

    micro = paired_rates(micro_gestures(classes))
    if len(micro) < 2:
        return None
    return {
        "micro_gestures": test(micro, lambda rate: rate.gestures),
        "other_gestures": test(paired_rates([c for c in classes if not c.micro_gesture]), lambda rate: rate.gestures),
        # The paper compares counts, which is fair only where both states were observed equally long.
        "observed_s": test(micro, lambda rate: rate.seconds),
        "micro_gestures_per_min": test(micro, lambda rate: rate.per_min),
    }


def _paired_test(ses: Matrix, nes: Matrix) -> dict[str, float | None]:
    from scipy.special import stdtr  # Slow to load, and many label sets have no states.

    differences = ses - nes
    t = differences.mean() / np.sqrt(differences.var(ddof=1) / len(ses)) if np.ptp(differences) > 1e-9 else None
    return {
        "ses_mean": float(ses.mean()),
        "ses_sd": float(ses.std(ddof=1)),
        "nes_mean": float(nes.mean()),
        "nes_sd": float(nes.std(ddof=1)),
        "t": None if t is None else float(t),
        "df": len(ses) - 1,
        "p": None if t is None else float(2 * stdtr(len(ses) - 1, -abs(t))),
    }
