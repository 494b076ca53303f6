"""Scoring detected events against labelled ones."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from decoder.categorical import Categorical, derived
from decoder.event_columns import EventColumns
from decoder.events import Event

DEFAULT_IOU = 0.3

Indexes = NDArray[np.int64]
Pairs = NDArray[np.int64]  # [pair, index among the detected or among the labelled]
_ALONE = -1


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
    pairs = _matches(EventColumns.of(detected), EventColumns.of(labelled), iou, same_label)
    return [(index, other) for index, other in pairs.tolist()]


def _matches(detected: EventColumns, labelled: EventColumns, iou: float, same_label: bool) -> Pairs:
    if not (detected and labelled):
        return np.empty((0, 2), np.int64)
    pairs = _overlapping(detected, labelled, same_label)
    overlaps = _ious(detected, labelled, pairs)
    pairs, overlaps = pairs[overlaps > iou], overlaps[overlaps > iou]
    partners: dict[int, int] = {}
    taken: set[int] = set()
    indexes, others = pairs[np.lexsort((pairs[:, 1], pairs[:, 0], -overlaps))].T
    for index, other in zip(indexes.data, others.data, strict=True):
        if index not in partners and other not in taken:
            partners[index] = other
            taken.add(other)
    return np.array(sorted(partners.items()), np.int64).reshape(-1, 2)


def _ious(detected: EventColumns, labelled: EventColumns, pairs: Pairs) -> NDArray[np.float64]:
    first, second = detected.frames[pairs[:, 0]], labelled.frames[pairs[:, 1]]
    earlier, later = np.minimum(first, second), np.maximum(first, second)
    return np.asarray((earlier[:, 1] - later[:, 0] + 1) / (later[:, 1] - earlier[:, 0] + 1))


def _overlapping(detected: EventColumns, labelled: EventColumns, same_label: bool) -> Pairs:
    """Two events overlap if either starts within the other."""
    codes = Categorical.chained([detected.labels, labelled.labels]).codes * same_label
    orders, spans = [], []
    for events, own in ((detected, codes[: len(detected)]), (labelled, codes[len(detected) :])):
        # Each label has a stretch of one long axis to itself.
        starts, ends = events.frames.T + own * np.int64(2**32)
        orders.append(order := np.argsort(starts))
        spans.append((starts[order], ends[order]))
    (found_starts, found_ends), (wanted_starts, wanted_ends) = spans
    around, inside = _within(found_starts, found_ends, wanted_starts)
    others_around, others_inside = _within(wanted_starts + 1, wanted_ends, found_starts)
    return np.column_stack([orders[0][np.append(around, others_inside)], orders[1][np.append(inside, others_around)]])


def _within(starts: Indexes, ends: Indexes, points: Indexes) -> tuple[Indexes, Indexes]:
    """The index of a span and of a point, for each time that one holds the other. `points` are in order."""
    stops = np.searchsorted(points, ends, "right")
    counts = stops - np.searchsorted(points, starts)
    return np.repeat(np.arange(len(starts)), counts), np.arange(counts.sum()) + np.repeat(
        stops - counts.cumsum(), counts
    )


def score_by_label(
    recordings: Iterable[tuple[Sequence[Event], Sequence[Event]]], iou: float = DEFAULT_IOU
) -> dict[str, Score]:
    """Scores pooled over (detected, labelled) pairs, for each label that occurs."""
    hits: Counter[str] = Counter()
    found: Counter[str] = Counter()
    wanted: Counter[str] = Counter()
    for recording in recordings:
        detected, labelled = map(EventColumns.of, recording)
        hits.update(detected.labels.take(_matches(detected, labelled, iou, True)[:, 0]).counts())
        found.update(detected.labels.counts())
        wanted.update(labelled.labels.counts())
    return {label: Score(hits[label], found[label], wanted[label]) for label in found + wanted}


def pooled_score(recordings: Iterable[tuple[Sequence[Event], Sequence[Event]]], iou: float = DEFAULT_IOU) -> Score:
    return pooled_scores(recordings, [iou])[iou]


def pooled_scores(
    recordings: Iterable[tuple[Sequence[Event], Sequence[Event]]], ious: Sequence[float]
) -> dict[float, Score]:
    """The best overlaps are matched first, so one matching at the lowest IoU holds those at all the others."""
    scores = dict.fromkeys(ious, Score())
    for recording in recordings:
        detected, labelled = map(EventColumns.of, recording)
        overlaps = _ious(detected, labelled, _matches(detected, labelled, min(ious), True))
        for iou in scores:
            scores[iou] += Score(int((overlaps > iou).sum()), len(detected), len(labelled))
    return scores


def paired(
    detected: Sequence[Event], labelled: Sequence[Event], iou: float = DEFAULT_IOU
) -> list[tuple[Event | None, Event | None]]:
    """Every event once, as (detected, labelled): the hits, then the mix-ups, then those with no partner."""
    pairs = _partners(EventColumns.of(detected), EventColumns.of(labelled), iou).tolist()
    return [(None if a == _ALONE else detected[a], None if b == _ALONE else labelled[b]) for a, b in pairs]


def confusions(
    detected: Sequence[Event], labelled: Sequence[Event], iou: float = DEFAULT_IOU
) -> Counter[tuple[str | None, str | None]]:
    """Counts of (labelled as, detected as). None stands for a false alarm or a miss."""
    found, wanted = EventColumns.of(detected), EventColumns.of(labelled)
    pairs = _partners(found, wanted, iou)
    nothing: Categorical[Any] = Categorical.of([None])  # Where `_ALONE` points.
    sides = (Categorical.chained([one.labels, nothing]).take(pairs[:, side]) for one, side in ((wanted, 1), (found, 0)))
    return derived(lambda *labels: labels, *sides).counts()


def _partners(detected: EventColumns, labelled: EventColumns, iou: float) -> Pairs:
    """In the order of `paired`."""
    hits = _matches(detected, labelled, iou, True)
    extra, missed = np.delete(np.arange(len(detected)), hits[:, 0]), np.delete(np.arange(len(labelled)), hits[:, 1])
    found, wanted = _matches(detected.take(extra), labelled.take(missed), iou, False).T
    mixed_up = np.column_stack([extra[found], missed[wanted]])
    extra, missed = np.delete(extra, found), np.delete(missed, wanted)
    alone = np.full((len(extra) + len(missed), 2), _ALONE)
    alone[: len(extra), 0], alone[len(extra) :, 1] = extra, missed
    return np.concatenate([hits, mixed_up, alone])


def frame_classes(events: Iterable[Event], labels: Sequence[str], frame_count: int) -> NDArray[np.int64]:
    """Each frame's index in `labels`, or one past the last for rest."""
    columns = EventColumns.of(events)
    classes = np.full(frame_count, len(labels), np.int64)
    starts, ends = columns.frames.T
    for start, end, index in zip(starts.data, ends.data, derived(labels.index, columns.labels), strict=True):
        classes[start - 1 : end] = index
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
