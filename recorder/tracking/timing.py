"""Turning a file's time stamps, in whatever unit and however coarse, into seconds that always rise."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Stamps = NDArray[np.float64]

_UNITS_S = (86400, 1, 1e-3, 1e-6, 1e-7, 1e-9)  # A spreadsheet's days first. Windows counts in 100 ns.
_LIKELY_FPS = (4.5, 125)
_ROUNDING_S = 0.001
_COARSE_FRAMES = 2  # More frames than this to a stamp mean a clock that counts whole seconds.


@dataclass(frozen=True)
class Pace:
    fps: float
    unit_s: float | None = None  # None where the stamps say nothing, and frames are evenly spaced.
    is_regular: bool = False  # The stamps are even, but for their rounding.

    def seconds(self, elapsed: Stamps, next_elapsed: float, *, is_start: bool) -> Stamps:
        """Return the stamps in seconds. Frames that share one are spread over the time until the next."""
        assert self.unit_s is not None
        values, firsts, runs, counts = np.unique(elapsed, return_index=True, return_inverse=True, return_counts=True)
        gaps_s = np.diff(values, append=next_elapsed) * self.unit_s
        steps_s = np.where(gaps_s < 1.25 * counts / self.fps, gaps_s / counts, 1 / self.fps)
        starts_s = values * self.unit_s
        if is_start and np.median(counts) > _COARSE_FRAMES:
            starts_s[0] += max(min(gaps_s[0], 1.0) - counts[0] * steps_s[0], 0)  # It began part-way through a second.
        times_s: Stamps = starts_s[runs] + (np.arange(len(elapsed)) - firsts[runs]) * steps_s[runs]
        if self.is_regular:
            even_s = np.round(times_s * self.fps) / self.fps
            is_near = (np.abs(times_s - even_s) < _ROUNDING_S) & (np.diff(even_s, prepend=-1) > 0)
            return np.where(is_near & (np.diff(even_s, append=np.inf) > 0), even_s, times_s)
        return times_s


def usual_step(stamps: Stamps) -> float | None:
    """Return the step from one frame to the next, without gaps, or None if the stamps don't run like a clock."""
    stamps = stamps[np.isfinite(stamps)]
    steps = np.diff(stamps)
    if not (steps > 0).any() or 10 * (steps < 0).sum() > max((steps > 0).sum(), 10):
        return None
    values, counts = np.unique(stamps, return_counts=True)
    steps = np.diff(values) / counts[:-1]
    if np.median(counts) > _COARSE_FRAMES:
        steps = steps[1:]  # The first stamp has only some of its frames.
    if not len(steps):
        return None
    typical = np.quantile(steps, 0.5, method="higher")
    return float(steps[steps < 1.75 * typical].mean())


def likely_units_s(step: float) -> list[float]:
    return [unit_s for unit_s in _UNITS_S if _LIKELY_FPS[0] <= 1 / (step * unit_s) <= _LIKELY_FPS[1]]


def pace_of(
    stamps: Stamps, stated_fps: float | None, unit_s: float | None = None, *, are_counts: bool = False
) -> Pace | None:
    """Return the pace of the first frames' stamps, in the only unit that gives a sensor's rate or the rate stated."""
    step = usual_step(stamps)
    if step and are_counts and stated_fps:
        return Pace(stated_fps, 1 / stated_fps / max(round(step), 1), is_regular=True)
    units_s = likely_units_s(step) if step and not are_counts else []
    if unit_s:
        units_s = [unit_s]
    elif step and stated_fps and len(units_s) != 1:
        units_s = [unit for unit in _UNITS_S if 0.4 < stated_fps * step * unit < 2.5]
    if not step or len(units_s) != 1:
        if step and stated_fps and abs(step - 1) < 0.01:
            return pace_of(stamps, stated_fps, are_counts=True)
        return Pace(stated_fps) if stated_fps else None
    fps = 1 / (step * units_s[0])
    fps = round(fps) if abs(fps - round(fps)) < 0.02 * fps else round(fps, 2)
    frames = (stamps - np.nanmin(stamps)) * units_s[0] * fps
    return Pace(float(fps), units_s[0], bool(np.nanmax(np.abs(frames - frames.round())) < _ROUNDING_S * fps))
