"""The one definition of movement and stillness, for the summary, the window and stress models."""

import math
from array import array
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.measures.counts import SHORTEST_OBSERVED_S, is_seen_enough
from models.measures.speeds import LATEST_S, TICKS_PER_S, Point, Speedometer
from recorder.data.spans import Span
from recorder.tracking.track import Track, is_in_picture

Speeds = NDArray[np.float32]


class BodyPart(StrEnum):
    HEAD = "head"
    ARMS = "arms"
    TRUNK = "trunk"
    LEGS = "legs"


# A part has one point or two.
_POINTS = {
    BodyPart.HEAD: (Point.HEAD, Point.HEAD),
    BodyPart.ARMS: (Point.FOREARM_LEFT, Point.FOREARM_RIGHT),
    BodyPart.TRUNK: (Point.TRUNK, Point.TRUNK),
    BodyPart.LEGS: (Point.SHIN_LEFT, Point.SHIN_RIGHT),
}
_FIRST_POINTS, _LAST_POINTS = np.transpose(list(_POINTS.values()))
_UNSEEN = np.full((1, len(BodyPart)), np.nan, np.float32)  # Between spans, so that no spell runs on into the next.


class Motion(NamedTuple):
    """The movement of one part of the body, over the time in which it was seen."""

    speed: float  # The mean, in torso lengths a second.
    still_share: float
    still_spell_s: float | None  # The mean. None if it never kept still.


Motions = dict[BodyPart, Motion | None]


class StillTime(NamedTuple):
    still_s: float
    seen_s: float

    @property
    def share(self) -> float:
        return self.still_s / self.seen_s


StillTimes = dict[BodyPart, StillTime]  # Of the parts that were seen.


def summed(first: StillTimes, second: StillTimes) -> StillTimes:
    """Return the still times of two stretches of time together."""
    both = {
        part: StillTime(own.still_s + second[part].still_s, own.seen_s + second[part].seen_s)
        for part, own in first.items()
        if part in second
    }
    return first | second | both


class Movement:
    """One recording's speeds, at 0.7 MB an hour. One thread pushes frames, and any may read."""

    def __init__(self, stored: bytes = b"", is_in_picture: bool = False) -> None:
        """Start empty or, for a recording that has ended, from what `tobytes` gave."""
        self.is_in_picture = is_in_picture
        self._speedometer = Speedometer()
        self._speeds = array("f", stored)
        self._forgotten: list[Span] = []  # Those whose last ticks are still to come.

    def tobytes(self) -> bytes:
        return self._speeds.tobytes()

    @property
    def measured_s(self) -> float:
        return len(self._speeds) / len(Point) / TICKS_PER_S

    def push(self, track: Track) -> None:
        self.is_in_picture = is_in_picture(track)
        self._speeds.frombytes(self._speedometer.push(track).tobytes())
        forgotten, self._forgotten = self._forgotten, []
        for span in forgotten:
            self.forget(span)

    def forget(self, span: Span) -> None:
        """Mark every tick that touches `span` as not seen, even if it has not been measured yet."""
        first, stop = (int(edge_s * TICKS_PER_S) * len(Point) for edge_s in (span[0], span[1] + 1 / TICKS_PER_S))
        self._speeds[first:stop] = array("f", [math.nan] * len(self._speeds[first:stop]))
        if stop > len(self._speeds):
            self._forgotten.append(span)

    def motions(self, spans: Iterable[Span], now_s: float = math.inf) -> Motions:
        """Return each part's motion, or None if it was not seen, from only what is sure to be known at `now_s`."""
        totals = self._totals(spans, now_s)
        return {part: _motion(*totals[part]) if part in totals else None for part in _POINTS}

    def still_times(self, spans: Iterable[Span], now_s: float = math.inf) -> StillTimes:
        """Return the times behind each still share in `motions`."""
        totals = self._totals(spans, now_s)
        return {part: StillTime(still / TICKS_PER_S, seen / TICKS_PER_S) for part, (seen, still, *_) in totals.items()}

    def _totals(self, spans: Iterable[Span], now_s: float) -> dict[BodyPart, list[float]]:
        """Return the ticks seen, the ticks still, the still spells and the summed speeds of each part that was seen."""
        pieces = [self.speeds((start_s, min(end_s, now_s - LATEST_S))) for start_s, end_s in spans]
        speeds = np.concatenate([_UNSEEN, *(rows for piece in pieces for rows in (piece, _UNSEEN))])
        is_seen, is_still = np.isfinite(speeds), speeds == 0
        columns = (is_seen, is_still, is_still[1:] & ~is_still[:-1], np.where(is_seen, speeds, 0))
        totals = dict(
            zip(_POINTS, np.transpose([one.sum(axis=0, dtype=float) for one in columns]).tolist(), strict=True)
        )
        # Arms that come into a picture only to gesture would read as never still.
        often_hidden = _POINTS if self.is_in_picture else [BodyPart.LEGS]
        seen_s = {part: own[0] / TICKS_PER_S for part, own in totals.items()}
        hidden = [part for part in often_hidden if not is_seen_enough(seen_s[part], seen_s[BodyPart.TRUNK])]
        return {part: own for part, own in totals.items() if part not in hidden and seen_s[part] >= SHORTEST_OBSERVED_S}

    def speeds(self, span: Span) -> Speeds:
        """Return `speeds[tick, part]` for the ticks that start in `span`: the mean of a part's visible points."""
        points = self._points(span)
        one, other = points[:, _FIRST_POINTS], points[:, _LAST_POINTS]
        return np.asarray((np.fmin(one, other) + np.fmax(one, other)) / 2)

    def moving_at(self, time_s: float) -> frozenset[Point]:
        """Return the points that move at this time or, if it is too recent to be measured, at the newest that is."""
        newest = self._points((time_s - LATEST_S, time_s))[-1:]
        return frozenset(map(Point, np.flatnonzero(newest > 0).tolist()))

    def _points(self, span: Span) -> Speeds:
        first, stop = (math.ceil(min(max(edge_s, 0), self.measured_s) * TICKS_PER_S) for edge_s in span)
        # A slice is a copy. A view would keep the other thread from appending.
        return np.frombuffer(self._speeds[first * len(Point) : stop * len(Point)], np.float32).reshape(-1, len(Point))


def _motion(seen_ticks: float, still_ticks: float, spells: float, summed_speeds: float) -> Motion:
    spell_s = still_ticks / TICKS_PER_S / spells if spells else None
    return Motion(summed_speeds / seen_ticks, still_ticks / seen_ticks, spell_s)
