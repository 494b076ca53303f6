"""The time in which the participant could be seen, which is all that counts in a rate."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recorder.tracking.visibility import MAX_GAP_S, Visibility

_LEAST_VISIBILITIES = (Visibility.UPPER_BODY.value, Visibility.WHOLE_BODY.value)  # For the body, and for the legs.


@dataclass
class SeenTime:
    """The spans of time in which something was seen. One thread adds, and any may read."""

    starts_s: list[float] = field(default_factory=list)
    ends_s: list[float] = field(default_factory=list)

    def add(self, times_s: NDArray[np.float64]) -> None:
        if not len(times_s):
            return
        before_s = np.concatenate((self.ends_s[-1:] or [-math.inf], times_s))
        gaps = (times_s - before_s[:-1] > MAX_GAP_S).nonzero()[0]
        ends_s = [*before_s[gaps].tolist(), float(times_s[-1])]
        self.starts_s += times_s[gaps].tolist()
        self.ends_s[-1:] = ends_s if self.ends_s else ends_s[1:]

    def around(self, start_s: float, end_s: float) -> SeenTime:
        """Return the spans that touch this one, each whole."""
        first = bisect_left(self.ends_s, start_s)
        stop = min(bisect_right(self.starts_s, end_s), len(self.ends_s))
        return SeenTime(self.starts_s[first:stop], self.ends_s[first:stop])

    def seconds(self, start_s: float = 0.0, end_s: float = math.inf) -> float:
        seconds = 0.0
        for index in range(bisect_right(self.ends_s, start_s), bisect_right(self.starts_s, end_s, 0, len(self.ends_s))):
            seconds += min(self.ends_s[index], end_s) - max(self.starts_s[index], start_s)
        return seconds

    def touches(self, start_s: float, end_s: float) -> bool:
        index = bisect_left(self.ends_s, start_s)
        return index < len(self.ends_s) and self.starts_s[index] <= end_s


@dataclass
class Coverage:
    body: SeenTime = field(default_factory=SeenTime)
    legs: SeenTime = field(default_factory=SeenTime)
    in_view: SeenTime | None = None  # Where labels have holes, `body` leaves those out, and this doesn't.

    @classmethod
    def throughout(cls) -> Self:
        """Return a coverage without gaps, for labels that come without a skeleton."""
        return cls(SeenTime([0.0], [math.inf]), SeenTime([0.0], [math.inf]))

    @property
    def by_least_visibility(self) -> Iterator[tuple[int, SeenTime]]:
        return zip(_LEAST_VISIBILITIES, (self.body, self.legs), strict=True)

    def add(self, times_s: NDArray[np.float64], visibilities: NDArray[np.uint8]) -> None:
        for least, seen in self.by_least_visibility:
            seen.add(times_s[visibilities >= least])
