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


def confusions(
    detected: Sequence[Event], labelled: Sequence[Event], iou: float = DEFAULT_IOU
) -> Counter[tuple[str | None, str | None]]:
    """Counts of (labelled as, detected as). None stands for a false alarm or a miss."""
    hits = match(detected, labelled, iou)
    counts: Counter[tuple[str | None, str | None]] = Counter((detected[i].label,) * 2 for i, _ in hits)
    extra, missed = _unmatched(detected, labelled, hits)
    mixed_up = match(extra, missed, iou, same_label=False)
    counts.update((missed[other].label, extra[index].label) for index, other in mixed_up)
    extra, missed = _unmatched(extra, missed, mixed_up)
    counts.update((None, event.label) for event in extra)
    counts.update((event.label, None) for event in missed)
    return counts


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


def cohen_kappa(first: NDArray[np.int64], second: NDArray[np.int64]) -> float | None:
    """Agreement beyond chance. None where both say one and the same thing throughout."""
    if not len(first):
        return None
    size = int(max(first.max(), second.max())) + 1
    chance = np.bincount(first, minlength=size) @ np.bincount(second, minlength=size) / len(first) ** 2
    return None if chance == 1 else float(((first == second).mean() - chance) / (1 - chance))
