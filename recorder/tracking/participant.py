"""Follow one person, and never drift to another."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recorder.data.frames import NOBODY, Frames
from recorder.data.skeleton import Joint

# Spine, shoulders, upper arms and forearms: the bones that are measured well even behind a desk.
_BUILD_FROM, _BUILD_TO = [0, 20, 4, 4, 8, 5, 9], [20, 3, 8, 5, 9, 6, 10]
_SAME_BUILD = 0.08  # The most by which two measurements of one person's bones differ, on average.
_MEASURING_FRAMES = 8
_HOME_FRAMES = 900
_NEAR_HOME_M, _NEAR_LAST_PLACE_M = 0.8, 0.4
_BLINK_S = 1.0
_REMEMBERED_PEOPLE = 32

Floats = NDArray[np.float32]


@dataclass
class _Person:
    bones: Floats
    home: Floats  # Where they have mostly been of late.
    place: Floats
    seen_s: float
    frames: int = 0
    is_bystander: bool = False  # Seen at the same moment as the participant.

    def observe(self, bones: Floats, place: Floats, time_s: float) -> None:
        self.frames += 1
        weight = np.float32(1 / min(self.frames, _HOME_FRAMES))
        self.bones = np.where(np.isnan(self.bones), bones, self.bones + weight * np.nan_to_num(bones - self.bones))
        self.home = self.home + weight * (place - self.home)
        self.place, self.seen_s = place, time_s

    def unlikeness(self, other: "_Person") -> float:
        differences = np.abs(self.bones - other.bones) / np.maximum(self.bones, 0.01)
        return float(np.nanmean(differences)) if np.isfinite(differences).any() else np.inf


class Follower:
    """Follows a tracking ID. When it vanishes, only a newcomer of the same build in the same place takes over."""

    def __init__(self) -> None:
        self.tracking_id = 0
        self._people: dict[int, _Person] = {}
        self._announcement = ""

    def choose(self, tracking_id: int) -> None:
        """Follow this person, or with 0 whoever is next seen nearest the middle of the view."""
        self.tracking_id = tracking_id
        self._announcement = "Following the chosen person" if tracking_id else self._announcement
        for person in self._people.values():
            person.is_bystander = False

    def apply(self, frames: Frames) -> list[tuple[float, str]]:
        """Set `followed`. Returns each change of tracking ID, as its time and words for the user."""
        announcements = []
        for index, (ids, time_s) in enumerate(
            zip(frames["tracking_ids"].tolist(), frames["time_s"].tolist(), strict=True)
        ):
            present = self._observe(ids, frames["joints"][index], time_s)
            if self.tracking_id not in ids or not self.tracking_id:
                self._search(present, time_s)
            is_there = bool(self.tracking_id) and self.tracking_id in ids
            frames["followed"][index] = ids.index(self.tracking_id) if is_there else NOBODY
            if is_there:
                for tracking_id, person in present.items():
                    person.is_bystander = tracking_id != self.tracking_id
                if self._announcement:
                    announcements.append((time_s, self._announcement))
                    self._announcement = ""
        return announcements

    def _observe(self, ids: list[int], joints: Floats, time_s: float) -> dict[int, _Person]:
        present = {}
        for slot, tracking_id in enumerate(ids):
            if tracking_id and np.isfinite(place := joints[slot, Joint.SPINE_MID].copy()).all():
                bones = np.linalg.norm(joints[slot, _BUILD_TO] - joints[slot, _BUILD_FROM], axis=1)
                present[tracking_id] = self._people.setdefault(tracking_id, _Person(bones, place, place, time_s))
                present[tracking_id].observe(bones, place, time_s)
        if len(self._people) > _REMEMBERED_PEOPLE:
            del self._people[min(self._people.keys() - {self.tracking_id}, key=lambda key: self._people[key].seen_s)]
        return present

    def _search(self, present: dict[int, _Person], time_s: float) -> None:
        lost = self._people.get(self.tracking_id)
        if lost is None:
            if present:
                self._announcement = "Following the person nearest the middle" if len(self._people) > 1 else ""
                self.tracking_id = min(
                    present, key=lambda key: abs(np.arctan2(present[key].place[0], present[key].place[2]))
                )
            return
        returned = [key for key, person in present.items() if self._is_same(lost, person, time_s)]
        if len(returned) == 1:
            lost.place, lost.seen_s = present[returned[0]].place, time_s
            self._people[returned[0]] = present[returned[0]] = self._people.pop(self.tracking_id)
            self.tracking_id, self._announcement = returned[0], "Found the participant again"

    def _is_same(self, lost: _Person, newcomer: _Person, time_s: float) -> bool:
        if newcomer.is_bystander or newcomer.frames < _MEASURING_FRAMES:
            return False
        unlikeness = lost.unlikeness(newcomer)
        if time_s - lost.seen_s < _BLINK_S and np.linalg.norm(newcomer.place - lost.place) < _NEAR_LAST_PLACE_M:
            return unlikeness < 2 * _SAME_BUILD
        # A bystander who is still in view under their own ID can't also be the newcomer.
        absent = (other for other in self._people.values() if other.is_bystander and other.seen_s < time_s)
        rival = min((other.unlikeness(newcomer) for other in absent), default=np.inf)
        return bool(np.linalg.norm(newcomer.place - lost.home) < _NEAR_HOME_M and unlikeness < min(_SAME_BUILD, rival))
