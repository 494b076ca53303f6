"""Scoring detected events against labelled ones."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from decoder.events import Event

DEFAULT_IOU = 0.3


@dataclass(frozen=True)
class Score:
    hits: int = 0
    detected: int = 0
    labelled: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(self.hits + other.hits, self.detected + other.detected, self.labelled + other.labelled)

    @property
    def precision(self) -> float:
        return self.hits / max(self.detected, 1)

    @property
    def recall(self) -> float:
        return self.hits / max(self.labelled, 1)

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(self.detected + self.labelled, 1)


def match(
    detected: Sequence[Event], labelled: Sequence[Event], iou: float = DEFAULT_IOU, *, same_label: bool = True
) -> list[tuple[int, int]]:
    """One-to-one (detected, labelled) index pairs whose IoU is above `iou`, the best overlaps first."""
    starts = np.array([event.start_frame for event in labelled])
    ends = np.array([event.end_frame for event in labelled])
    candidates = []
    for index, event in enumerate(detected):
        shared = np.minimum(ends, event.end_frame) - np.maximum(starts, event.start_frame) + 1
        overlaps = shared / (np.maximum(ends, event.end_frame) - np.minimum(starts, event.start_frame) + 1)
        candidates += [
            (-overlaps[other], index, other)
            for other in np.flatnonzero(overlaps > iou).tolist()
            if not same_label or labelled[other].label == event.label
        ]
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for _, index, other in sorted(candidates):
        if index not in pairs and other not in taken:
            pairs[index] = other
            taken.add(other)
    return sorted(pairs.items())


def score_by_label(
    recordings: Iterable[tuple[Sequence[Event], Sequence[Event]]], iou: float = DEFAULT_IOU
) -> dict[str, Score]:
    """Scores pooled over (detected, labelled) pairs, for each label that occurs."""
    hits: Counter[str] = Counter()
    found: Counter[str] = Counter()
    wanted: Counter[str] = Counter()
    for detected, labelled in recordings:
        hits.update(detected[index].label for index, _ in match(detected, labelled, iou))
        found.update(event.label for event in detected)
        wanted.update(event.label for event in labelled)
    return {label: Score(hits[label], found[label], wanted[label]) for label in found + wanted}


def pooled_score(recordings: Iterable[tuple[Sequence[Event], Sequence[Event]]], iou: float = DEFAULT_IOU) -> Score:
    return sum(score_by_label(recordings, iou).values(), Score())


def paired(
    detected: Sequence[Event], labelled: Sequence[Event], iou: float = DEFAULT_IOU
) -> list[tuple[Event | None, Event | None]]:
    """Every event once, as (detected, labelled): the hits, then the mix-ups, then those with no partner."""
    hits = match(detected, labelled, iou)
    pairs: list[tuple[Event | None, Event | None]] = [(detected[index], labelled[other]) for index, other in hits]
    extra, missed = _unmatched(detected, labelled, hits)
    mixed_up = match(extra, missed, iou, same_label=False)
    pairs += [(extra[index], missed[other]) for index, other in mixed_up]
    extra, missed = _unmatched(extra, missed, mixed_up)
    return [*pairs, *((event, None) for event in extra), *((None, event) for event in missed)]


def confusions(
    detected: Sequence[Event], labelled: Sequence[Event], iou: float = DEFAULT_IOU
) -> Counter[tuple[str | None, str | None]]:
    """Counts of (labelled as, detected as). None stands for a false alarm or a miss."""
    return Counter(
        (wanted.label if wanted else None, found.label if found else None)
        for found, wanted in paired(detected, labelled, iou)
    )


def _unmatched(
    detected: Sequence[Event], labelled: Sequence[Event], pairs: list[tuple[int, int]]
) -> tuple[list[Event], list[Event]]:
    found, wanted = {index for index, _ in pairs}, {other for _, other in pairs}
    extra = [event for index, event in enumerate(detected) if index not in found]
    return extra, [event for index, event in enumerate(labelled) if index not in wanted]


def frame_classes(events: Iterable[Event], labels: Sequence[str], frame_count: int) -> NDArray[np.int64]:
    """Each frame's index in `labels`, or one past the last for rest."""
    classes = np.full(frame_count, len(labels), np.int64)
    for event in events:
        classes[event.start_frame - 1 : event.end_frame] = labels.index(event.label)
    return classes


def class_totals(first: NDArray[np.int64], second: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    """`[3, size]`: the frames given each class by both, by the first and by the second. Recordings' totals add up."""
    return np.array([np.bincount(classes, minlength=size) for classes in (first[first == second], first, second)])


def kappa_of(totals: NDArray[np.int64]) -> float | None:
    """Cohen's agreement beyond chance. None where both say one and the same thing throughout."""
    if not totals.any():
        return None
    _, first, second = totals / totals[1].sum()
    chance = first @ second
    return None if chance == 1 else float((totals[0].sum() / totals[1].sum() - chance) / (1 - chance))


def cohen_kappa(first: NDArray[np.int64], second: NDArray[np.int64]) -> float | None:
    return kappa_of(class_totals(first, second, int(max(first.max(initial=0), second.max(initial=0))) + 1))
