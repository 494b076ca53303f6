"""Events as arrays. A million take a fifth of the memory that they would as objects, and none of the time."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from decoder.categorical import Categorical, Selection
from decoder.events import Event

_BLOCK_EVENTS = 2**14


@dataclass(frozen=True, eq=False)
class EventColumns(Sequence[Event]):
    """It also serves as the tuple of its events, which is made when first needed."""

    labels: Categorical[str]
    frames: NDArray[np.int32]  # [event, start or end]
    seconds: NDArray[np.float64]  # Likewise.
    findings: NDArray[np.float64] | None = None  # [event, confidence or final_s]. None for a person's events.

    @staticmethod
    def of(events: Iterable[Event]) -> EventColumns:
        if isinstance(events, EventColumns):
            return events
        events = tuple(events)
        rows = [(e.start_frame, e.end_frame, e.start_s, e.end_s, e.confidence, e.final_s) for e in events]
        frames, seconds, findings = np.hsplit(np.array(rows, float).reshape(-1, 6), 3)  # None becomes NaN.
        return EventColumns(Categorical.of(e.label for e in events), frames.astype(np.int32), seconds, findings)

    @property
    def frame_counts(self) -> NDArray[np.int32]:
        return self.frames[:, 1] - self.frames[:, 0] + 1

    @property
    def middle_frames(self) -> NDArray[np.int32]:
        return (self.frames[:, 0] + self.frames[:, 1]) // 2

    def durations_s(self, fps: float) -> NDArray[np.float64]:
        return self.seconds[:, 1] - self.seconds[:, 0] + 1 / fps

    def take(self, rows: Selection) -> EventColumns:
        if rows.dtype == bool and rows.all():
            return self
        findings = None if self.findings is None else self.findings[rows]
        return EventColumns(self.labels.take(rows), self.frames[rows], self.seconds[rows], findings)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """The fields of each `Event`."""
        for first in range(0, len(self), _BLOCK_EVENTS):
            block = self.take(np.arange(first, min(first + _BLOCK_EVENTS, len(self))))
            findings = np.full((len(block), 2), (1.0, math.nan)) if block.findings is None else block.findings
            finals_s = np.where(np.isnan(findings[:, 1]), np.array(None), findings[:, 1])
            columns = (*block.frames.T, *block.seconds.T, findings[:, 0], finals_s)
            yield from zip(block.labels, *(column.tolist() for column in columns), strict=True)

    @cached_property
    def _events(self) -> tuple[Event, ...]:
        return tuple(Event(*row) for row in self.rows())

    def __len__(self) -> int:
        return len(self.frames)

    def __iter__(self) -> Iterator[Event]:
        return iter(self._events)

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Event, ...]: ...
    def __getitem__(self, index: int | slice) -> Event | tuple[Event, ...]:
        return self._events[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._events == tuple(other)

    def __hash__(self) -> int:
        return hash(self._events)


def time_order(frames: NDArray[np.integer[Any]]) -> NDArray[np.int64]:
    """Of `frames[event, start or end]`. Equals keep their order."""
    return np.argsort((frames[:, 0].astype(np.int64) << 32) + frames[:, 1], kind="stable")
