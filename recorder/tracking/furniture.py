"""Find, in frames whose participant has been picked, the stretches in which that was furniture."""

from typing import NamedTuple

import numpy as np

from recorder.data.frames import NOBODY, Frames, followed_joints
from recorder.tracking.liveness import LONGEST_STILLNESS_S, Liveness, bones_of


class Furniture(NamedTuple):
    """The numbers of the first and last frames in which it was followed, and of the one that showed it dropped."""

    first: int
    last: int
    dropped: int


class FurnitureWatch:
    """Notices a body in view that is dropped as furniture, or gives way before it moved. Blocks make no difference."""

    def __init__(self) -> None:
        self._tracking_id = 0
        self._since_s = 0.0
        self._seen: list[Frames] = []  # Emptied once the body has been followed for longer than furniture can be.

    def push(self, frames: Frames) -> list[Furniture]:
        """Return the furniture that these frames give away. It may have been followed in earlier ones."""
        ids = frames["tracking_ids"][np.arange(len(frames)), frames["followed"]] * (frames["followed"] != NOBODY)
        starts = [0, *(np.flatnonzero(ids[1:] != ids[:-1]) + 1).tolist()]
        found = []
        for start, stop in zip(starts, [*starts[1:], len(frames)], strict=True):
            tracking_id, run = int(ids[start]), frames[start:stop]
            if tracking_id != self._tracking_id:
                found += self._dropped_in(run[:1] if tracking_id else run)
            if tracking_id:
                self._note(tracking_id, run)
        return found

    def _note(self, tracking_id: int, frames: Frames) -> None:
        if tracking_id != self._tracking_id:
            self._tracking_id, self._since_s, self._seen = tracking_id, float(frames["time_s"][0]), []
        is_on_trial = frames["time_s"][-1] - self._since_s < LONGEST_STILLNESS_S + 1
        self._seen = [*self._seen, frames.copy()] if is_on_trial else []

    def _dropped_in(self, frames: Frames) -> list[Furniture]:
        in_view = frames[(frames["tracking_ids"] == np.uint64(self._tracking_id)).any(axis=1)]
        if not self._seen or not len(in_view):
            return []
        seen = np.concatenate(self._seen)
        self._tracking_id, self._seen = 0, []
        poses, times_s = followed_joints(seen), seen["time_s"].tolist()
        life = Liveness(poses[0], times_s[0])
        for pose, time_s in zip(poses, times_s, strict=True):
            life.observe(pose, bones_of(pose), time_s)
        dropped = in_view[0]
        life.observe(poses[-1], bones_of(poses[-1]), float(dropped["time_s"]))
        has_given_way = dropped["followed"] != NOBODY and not life.has_moved
        if not (life.is_furniture or has_given_way):
            return []
        return [Furniture(int(seen["number"][0]), int(seen["number"][-1]), int(dropped["number"]))]
