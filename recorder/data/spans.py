"""Arithmetic on (start, end) spans: of seconds, with the end excluded, or of frames, with the last included."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Span = tuple[float, float]
FrameSpan = tuple[int, int]  # 1-based.
Edge = TypeVar("Edge", int, float)
Spans = Iterable[tuple[Edge, Edge]]
# From a span's end to the start of one that touches it.
SECONDS, FRAMES = 0, 1


def merged(spans: Spans[Edge], step: int = SECONDS) -> tuple[tuple[Edge, Edge], ...]:
    """Return the spans in order, with those that overlap or touch made one."""
    result: list[tuple[Edge, Edge]] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1] + step:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return tuple(result)


def subtracted(spans: Spans[Edge], holes: Spans[Edge], step: int = SECONDS) -> tuple[tuple[Edge, Edge], ...]:
    pieces = []
    holes = merged(holes, step)
    hole_ends = [hole_end for _, hole_end in holes]
    for start, end in spans:
        for index in range(bisect_left(hole_ends, start), len(holes)):
            hole_start, hole_end = holes[index]
            if hole_start > end:
                break
            pieces.append((start, hole_start - step))
            start = hole_end + step
        pieces.append((start, end))
    return tuple((start, end) for start, end in pieces if start < end + step)


def shared(spans: Spans[Edge], others: Spans[Edge], step: int = SECONDS) -> tuple[tuple[Edge, Edge], ...]:
    spans = tuple(spans)
    return subtracted(spans, subtracted(spans, others, step), step)


def holds(spans: Sequence[FrameSpan], frame: int) -> bool:
    """Tell whether a frame is in the spans, which must be `merged`, as for `overlaps` and `within`."""
    return overlaps(spans, frame, frame)


def overlaps(spans: Sequence[FrameSpan], first: int, last: int) -> bool:
    index = bisect_right(spans, (last, math.inf))
    return index > 0 and first <= spans[index - 1][1]


def within(spans: Sequence[FrameSpan], frames: NDArray[np.integer[Any]]) -> NDArray[np.bool_]:
    edges = np.array([edge for first, last in spans for edge in (first, last + 1)], frames.dtype)
    return np.asarray(np.searchsorted(edges, frames, "right").astype(np.uint8) % 2 == 1)


def seconds_in(spans: Iterable[Span]) -> float:
    return sum((end_s - start_s for start_s, end_s in spans), 0.0)
