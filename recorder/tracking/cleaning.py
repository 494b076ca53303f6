"""What stored skeletons need before use: missing joints, units, axes and frozen tracking."""

import logging
from collections.abc import Generator, Iterable

import numpy as np
from numpy.typing import NDArray

from recorder.data.frames import NOBODY, Frames
from recorder.data.skeleton import Joint
from recorder.files.hints import NO_HINTS, UNITS_PER_METRE, Hints, UntoldError
from recorder.files.paths import File
from recorder.tracking.axes import KINECT_AXES, Axes, are_kinect_axes, axes_of
from recorder.tracking.life import bones_of, is_misshapen

log = logging.getLogger(__name__)

FROZEN_S = 2.0
_TORSO_M = (0.15, 1.2)
_TORSO_OVER_CHEST = 2.35  # Measured from the chest, since a desk may hide the pelvis.
_UNITS_PER_METRE = (1, 100, 1000)
_FARTHEST_M = 1000
_GLIMPSE_SHARE = 1 / 16  # Of a block: about a second.
_CHEST = [Joint.SPINE_MID, Joint.SPINE_SHOULDER, Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]


class Metres:
    """Converts one file's positions to metres along the Kinect's axes, going by the first bodies in it."""

    def __init__(self, file: File, hints: Hints = NO_HINTS) -> None:
        self._file = file
        self._stated_units = [UNITS_PER_METRE[hints.length_unit]] if hints.length_unit else []
        self._units_per_metre: float | None = None
        self._axes = Axes.named(hints.axes) if hints.axes else None
        self._has_passed_bodies = False  # On, before the axes were known.

    def __call__(self, positions: NDArray[np.float64]) -> NDArray[np.float32]:
        """`positions[..., joint, xyz]`, where a joint of zeros or infinities becomes NaN."""
        seen = are_seen(positions)
        positions = positions.copy()
        positions[~seen] = np.nan
        if self._units_per_metre is None:
            self._units_per_metre = self._unit_of(positions)
        metres = (positions / (self._units_per_metre or 1)).astype(np.float32)
        if self._axes is None and len(poses := metres[seen[..., _CHEST].all(axis=-1)]):
            if len(poses) >= _GLIMPSE_SHARE * len(metres):
                self._axes = self._axes_of(poses)
            elif not are_kinect_axes(poses):
                metres[:] = np.nan  # Someone coming into view: too little to judge the file by, or to use unjudged.
        return (self._axes or KINECT_AXES).applied_to(metres)

    def _axes_of(self, poses: NDArray[np.float32]) -> Axes | None:
        people = poses[~is_misshapen(bones_of(poses))]  # Furniture may lie any way up.
        axes = axes_of(people if len(people) else poses, self._file)
        if axes is None:
            self._has_passed_bodies = True
        elif axes != KINECT_AXES:
            if self._has_passed_bodies:
                raise UntoldError(
                    self._file,
                    "its axes are not the Kinect's, and nobody is upright at its start to show how "
                    f"they lie. Later on, x, y, z seem to be its {axes}.",
                    "axes",
                    str(axes).replace(" ", ""),
                )
            log.warning("%s: its axes are not the Kinect's, so x, y, z are read as %s.", self._file, axes)
        return axes

    def _unit_of(self, positions: NDArray[np.float64]) -> float | None:
        spines = _TORSO_OVER_CHEST * (positions[..., Joint.SPINE_SHOULDER, :] - positions[..., Joint.SPINE_MID, :])
        if np.isnan(spines).any(axis=-1).all():
            return None
        torso = np.nanmedian(np.linalg.norm(spines, axis=-1))
        for unit in (*self._stated_units, *_UNITS_PER_METRE):
            if _TORSO_M[0] < torso / unit < _TORSO_M[1]:
                return unit
        units = "metres, centimetres or millimetres"
        problem = f"the torso is {torso:.3g} long, which is not in {units}. What is its unit?"
        raise UntoldError(self._file, problem, "length_unit", "dm")


def are_seen(positions: NDArray[np.float64]) -> NDArray[np.bool_]:
    """For each joint of `positions[..., xyz]`, whether it is other than zeros, infinities or NaN."""
    lengths = np.abs(positions)
    size = lengths[..., 0] + lengths[..., 1] + lengths[..., 2]
    return np.asarray((size > 0) & (size < _FARTHEST_M * max(_UNITS_PER_METRE)))


def without_frozen(blocks: Iterable[Frames]) -> Generator[Frames, None, None]:
    """Empty the frames in which the first body repeats for over two seconds: SMG's sign of lost tracking."""
    held: Frames | None = None  # Repeats at a block's end, which may yet turn out to be frozen.
    previous = None
    changed_s = 0.0
    for block in blocks:
        frames = block if held is None else np.concatenate([held, block])
        poses = np.nan_to_num(frames["joints"][:, 0].reshape(len(frames), -1))
        changed = np.r_[previous is None or (poses[0] != previous).any(), (poses[1:] != poses[:-1]).any(axis=1)]
        previous = poses[-1]
        runs = np.cumsum(changed)
        run_starts_s = np.r_[changed_s, frames["time_s"][changed]]
        frozen_runs = runs[frames["time_s"] - run_starts_s[runs] > FROZEN_S]
        frozen = np.isin(runs, frozen_runs) & ~changed
        changed_s = run_starts_s[-1]
        for field, nothing in (("joints", np.nan), ("joint_states", 0), ("tracking_ids", 0), ("followed", NOBODY)):
            frames[field][frozen] = nothing
        undecided = (runs == runs[-1]) & ~changed & ~frozen
        ready = len(frames) - int(undecided.sum())
        held = frames[ready:] if ready < len(frames) else None
        if ready:
            yield frames[:ready]
    if held is not None:
        yield held
