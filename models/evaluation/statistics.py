"""Describing a labelled set, as the paper's section 3.4 does."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from decoder.events import Event
from models.stress.estimate import events_in
from models.stress.graph import Matrix
from recorder.data.classes import Classes
from recorder.data.details import Condition, Phase


@dataclass(frozen=True)
class Subject:
    """One recording's labels. A person may have several."""

    person: str
    events: Sequence[Event]
    phases: Sequence[Phase]  # Those labelled SES or NES.


def describe(subjects: Sequence[Subject], classes: Classes) -> dict[str, Any]:
    events = [event for subject in subjects for event in subject.events]
    micro = {gesture.label for gesture in classes if gesture.micro_gesture}
    counts = counts_by_person(subjects, classes)
    return {
        "recordings": len(subjects),
        "subjects": len(counts),
        "gestures": len(events),
        "micro_gestures": sum(event.label in micro for event in events),
        "per_class": {c.label: _durations([event for event in events if event.label == c.label]) for c in classes},
        "subject_correlation": _correlation(np.array(list(counts.values()))),
        "states": _compare_states(subjects, micro),
    }


def counts_by_person(subjects: Sequence[Subject], classes: Classes) -> dict[str, list[int]]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for subject in subjects:
        counts[subject.person].update(event.label for event in subject.events)
    return {person: [own[gesture.label] for gesture in classes] for person, own in counts.items()}


def _durations(events: Sequence[Event]) -> dict[str, float | None]:
    frames = [event.frame_count for event in events]
    measures: dict[str, Any] = {
        "median_frames": np.median,
        "mean_frames": np.mean,
        "shortest_frames": np.min,
        "longest_frames": np.max,
    }
    median_s = float(np.median([event.end_s - event.start_s for event in events])) if events else None
    return {
        "count": len(events),
        **{name: float(measure(frames)) if frames else None for name, measure in measures.items()},
        "median_s": median_s,
    }


def _correlation(counts: Matrix) -> dict[str, float] | None:
    """Pearson's r between each two people's counts per class."""
    varied = counts[counts.std(axis=1) > 0]
    if len(varied) < 2:
        return None
    pairs = np.corrcoef(varied)[np.triu_indices(len(varied), 1)]
    return {
        "mean": float(pairs.mean()),
        "lowest": float(pairs.min()),
        "highest": float(pairs.max()),
        "pairs": len(pairs),
    }


def _compare_states(subjects: Sequence[Subject], micro: set[str]) -> dict[str, dict[str, float | None]] | None:
    totals: defaultdict[str, Matrix] = defaultdict(lambda: np.zeros((2, 3)))  # [state, micro/other/minutes]
    for subject in subjects:
        for phase in subject.phases:
            is_micro = [event.label in micro for event in events_in(subject.events, [(phase.start_s, phase.end_s)])]
            minutes = (phase.end_s - phase.start_s) / 60
            totals[subject.person][int(phase.condition == Condition.NES)] += (
                is_micro.count(True),
                is_micro.count(False),
                minutes,
            )
    paired = np.array([total for total in totals.values() if total[:, 2].all()])
    if len(paired) < 2:
        return None
    return {
        "micro_gestures": _paired_test(*paired[..., 0].T),
        "other_gestures": _paired_test(*paired[..., 1].T),
        # The paper compares counts, which is fair only where both states last equally long.
        "micro_gestures_per_min": _paired_test(*(paired[..., 0] / paired[..., 2]).T),
    }


def _paired_test(ses: Matrix, nes: Matrix) -> dict[str, float | None]:
    test = stats.ttest_rel(ses, nes) if np.ptp(ses - nes) > 1e-9 else None
    return {
        "ses_mean": float(ses.mean()),
        "ses_sd": float(ses.std(ddof=1)),
        "nes_mean": float(nes.mean()),
        "nes_sd": float(nes.std(ddof=1)),
        "t": float(test.statistic) if test else None,
        "df": len(ses) - 1,
        "p": float(test.pvalue) if test else None,
    }
