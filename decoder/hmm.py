"""The HMM: five left-to-right states per class, then one rest state."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

STATES_PER_CLASS = 5
_LAST_STEP = STATES_PER_CLASS - 1
# Counts added before normalising. Successive posteriors repeat the same evidence, so a jump that was
# never seen must be very dear, or one gesture would fall into pieces whenever the network wavered.
_STEP_SMOOTHING = 1.0
_JUMP_SMOOTHING = 1e-9

Segment = tuple[int, int, int]  # (class index, start, stop): 0-based frames, stop excluded.


@dataclass(frozen=True)
class Hmm:
    class_count: int
    transition_counts: tuple[tuple[int, int, int], ...]  # (from state, to state, times seen)

    @classmethod
    def counted(cls, class_count: int, paths: Iterable[NDArray[np.int64]]) -> Self:
        counts: Counter[tuple[int, int]] = Counter()
        for path in paths:
            counts.update(zip(path[:-1].tolist(), path[1:].tolist(), strict=True))
        return cls(class_count, tuple((*pair, count) for pair, count in sorted(counts.items())))

    def with_class_shares(self, shares: Sequence[float]) -> Self:
        """Return the same HMM, but with gestures of each class beginning in these proportions."""
        counts = self._counts()
        entries = counts[:, : self.rest : STATES_PER_CLASS]  # A view.
        is_entry = np.arange(self.state_count)[:, None] != np.arange(0, self.rest, STATES_PER_CLASS)
        seen = (entries * is_entry).sum(axis=0)
        entries *= np.where(is_entry, np.divide(shares, sum(shares)) * seen.sum() / seen.clip(min=1), 1)
        pairs = np.argwhere(counts).tolist()
        return replace(self, transition_counts=tuple((a, b, max(round(counts[a, b]), 1)) for a, b in pairs))

    @property
    def rest(self) -> int:
        return self.class_count * STATES_PER_CLASS

    @property
    def state_count(self) -> int:
        return self.rest + 1

    def log_transitions(self) -> NDArray[np.float64]:
        """Return the log probabilities `[from, to]`, with minus infinity where the topology forbids the move."""
        source, target = np.indices((self.state_count, self.state_count))
        same_class = source // STATES_PER_CLASS == target // STATES_PER_CLASS
        steps = same_class & ((target == source) | (target == source + 1))
        steps |= (source == self.rest) & (target % STATES_PER_CLASS == 0)
        steps |= (target == self.rest) & (source % STATES_PER_CLASS == _LAST_STEP)
        # A gesture may stop after its first state and start before its last. Its class restarts from the top.
        may_leave = (source == self.rest) | (source % STATES_PER_CLASS > 0)
        may_enter = target % STATES_PER_CLASS < _LAST_STEP
        jumps = may_leave & may_enter & (~same_class | (target % STATES_PER_CLASS == 0))
        smoothing = np.where(steps, _STEP_SMOOTHING, _JUMP_SMOOTHING)
        weights = np.where(steps | jumps, self._counts() + smoothing, 0.0)
        with np.errstate(divide="ignore"):
            log_transitions: NDArray[np.float64] = np.log(weights / weights.sum(axis=1, keepdims=True))
        return log_transitions

    def log_start(self) -> NDArray[np.float64]:
        """Return the log probability of opening in each state, which is as often as that state was seen."""
        frames = self._counts().sum(axis=1) + 1
        log_start: NDArray[np.float64] = np.log(frames / frames.sum())
        return log_start

    def _counts(self) -> NDArray[np.float64]:
        counts = np.zeros((self.state_count, self.state_count))
        for source, target, count in self.transition_counts:
            counts[source, target] = count
        return counts


def state_path(gestures: Iterable[Segment], frame_count: int, class_count: int) -> NDArray[np.int64]:
    """Return the training targets: each gesture in five equal parts. Of two that overlap, the later wins."""
    path = np.full(frame_count, class_count * STATES_PER_CLASS, np.int64)
    for class_index, start, stop in sorted(gestures, key=lambda gesture: gesture[1]):
        steps = np.arange(stop - start) * STATES_PER_CLASS // max(stop - start, 1)
        path[start:stop] = class_index * STATES_PER_CLASS + steps
    return path


def path_segments(path: NDArray[np.int16], rest: int) -> list[Segment]:
    """Return the gestures on a path. Going back to an earlier state of the same class starts a new one."""
    classes = path // STATES_PER_CLASS
    edges = [0, *(np.flatnonzero((path[1:] < path[:-1]) | (classes[1:] != classes[:-1])) + 1).tolist(), len(path)]
    return [
        (int(classes[start]), start, stop) for start, stop in pairwise(edges) if start < stop and path[start] != rest
    ]
