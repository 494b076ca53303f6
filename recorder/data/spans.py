"""Arithmetic on (start, end) spans: of seconds, with the end excluded, or of frames, with the last included."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

Span = tuple[float, float]
FrameSpan = tuple[int, int]  # 1-based.
Edge = TypeVar("Edge", int, float)
# From a span's end to the start of one that touches it.
SECONDS, FRAMES = 0, 1


def merged(spans: Iterable[tuple[Edge, Edge]], step: int = SECONDS) -> tuple[tuple[Edge, Edge], ...]:
    """In order, with those that overlap or touch made one."""
    result: list[tuple[Edge, Edge]] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1] + step:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return tuple(result)


def subtracted(
    spans: Iterable[tuple[Edge, Edge]], holes: Iterable[tuple[Edge, Edge]], step: int = SECONDS
) -> tuple[tuple[Edge, Edge], ...]:
    pieces, holes = [], merged(holes, step)
    for start, end in spans:
        for hole_start, hole_end in holes:
            if hole_start <= end and hole_end >= start:
                pieces.append((start, hole_start - step))
                start = hole_end + step
        pieces.append((start, end))
    return tuple((start, end) for start, end in pieces if start < end + step)


def shared(
    spans: Iterable[tuple[Edge, Edge]], others: Iterable[tuple[Edge, Edge]], step: int = SECONDS
) -> tuple[tuple[Edge, Edge], ...]:
    spans = tuple(spans)
    return subtracted(spans, subtracted(spans, others, step), step)


def seconds_in(spans: Iterable[Span]) -> float:
    return sum((end_s - start_s for start_s, end_s in spans), 0.0)
