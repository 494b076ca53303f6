"""Follow one person, and never drift to another."""

import numpy as np

from recorder.data.frames import NOBODY, Frames
from recorder.data.skeleton import Joint
from recorder.tracking.liveness import Floats, Liveness, blended, bones_of

_SAME_BUILD = 0.08  # The most by which two measurements of one person's bones differ, on average.
_MEASURING_FRAMES = 8
_HOME_FRAMES = 900
_NEAR_HOME_M, _NEAR_LAST_PLACE_M = 0.8, 0.4
_BLINK_S = 1.0
_REMEMBERED_PEOPLE = 32
# From its first sight: how long a still body is held against a living one, and how long a gesture wins it back.
_TRIAL_S, _APPEAL_S = 5.0, 60.0


class _Person:
    def __init__(self, joints: Floats, time_s: float) -> None:
        self.life = Liveness(joints, time_s)
        self.bones = bones_of(joints)
        self.place: Floats = joints[Joint.SPINE_MID].copy()
        self.home = self.place  # Where they have mostly been of late.
        self.seen_s = time_s
        self.frames = 0
        self.is_bystander = False  # Seen at the same moment as the participant.

    def observe(self, joints: Floats, time_s: float) -> None:
        self.frames += 1
        self.place = joints[Joint.SPINE_MID].copy()
        self.seen_s = time_s
        count = min(self.frames, _HOME_FRAMES)
        self.bones = blended(self.bones, bones_of(joints), count)
        self.home = self.home + (self.place - self.home) / np.float32(count)
        self.life.observe(joints, self.bones, time_s)

    def unlikeness(self, other: "_Person") -> float:
        differences = np.abs(self.bones - other.bones) / np.maximum(self.bones, 0.01)
        return float(np.nanmean(differences)) if np.isfinite(differences).any() else np.inf


class Follower:
    """Follows a tracking ID. When it vanishes, only a newcomer of the same build in the same place takes over.

    A body that has never moved may be furniture, so it gives way to a living one unless the user chose it.
    """

    def __init__(self) -> None:
        self.tracking_id = 0
        self._is_chosen = False
        self._passed_over_id = 0
        self._people: dict[int, _Person] = {}
        self._announcement = ""

    def choose(self, tracking_id: int) -> None:
        """Follow this person, or with 0 whoever is next seen nearest the middle of the view."""
        self._follow(tracking_id, "Following the chosen person" if tracking_id else self._announcement)
        self._is_chosen = bool(tracking_id)

    def apply(self, frames: Frames) -> list[tuple[float, str]]:
        """Set `followed` in the frames, and return each change of tracking ID as its time and words for the user."""
        announcements = []
        for index, ids in enumerate(frames["tracking_ids"].tolist()):
            time_s = float(frames["time_s"][index])
            present = self._observe(ids, frames["joints"][index], time_s)
            if not self._is_chosen:
                self._pick(present, time_s)
            if self.tracking_id not in ids:
                self._search(present, time_s)
            held = self._people.get(self.tracking_id)
            is_there = held is not None and self.tracking_id in ids and (self._is_chosen or not held.life.is_furniture)
            frames["followed"][index] = ids.index(self.tracking_id) if is_there else NOBODY
            if is_there:
                for tracking_id, person in present.items():
                    person.is_bystander = tracking_id != self.tracking_id
                if self._announcement:
                    announcements.append((time_s, self._announcement))
                    self._announcement = ""
        return announcements

    def _follow(self, tracking_id: int, announcement: str) -> None:
        self.tracking_id = tracking_id
        self._announcement = announcement
        self._passed_over_id = 0
        for person in self._people.values():
            person.is_bystander = False

    def _observe(self, ids: list[int], joints: Floats, time_s: float) -> dict[int, _Person]:
        present = {}
        for slot, tracking_id in enumerate(ids):
            if tracking_id and np.isfinite(joints[slot, Joint.SPINE_MID]).all():
                if tracking_id not in self._people:
                    self._people[tracking_id] = _Person(joints[slot], time_s)
                present[tracking_id] = self._people[tracking_id]
                present[tracking_id].observe(joints[slot], time_s)
        if len(self._people) > _REMEMBERED_PEOPLE:
            del self._people[min(self._people.keys() - {self.tracking_id}, key=lambda key: self._people[key].seen_s)]
        return present

    def _pick(self, present: dict[int, _Person], time_s: float) -> None:
        """Make the first choice, and make it again while it may have been furniture."""
        held, passed_over = self._people.get(self.tracking_id), present.get(self._passed_over_id)
        if held is None:
            if people := {key: person for key, person in present.items() if not person.life.is_furniture}:
                words = "Following the person nearest the middle" if len(self._people) > 1 else ""
                self._follow(_nearest_the_middle(people), words)
        elif passed_over and passed_over.life.has_gestured and time_s - passed_over.life.first_seen_s < _APPEAL_S:
            self._follow(self._passed_over_id, "Following the first person again, who has now moved")
        elif held.life.is_furniture or (not held.life.has_moved and time_s - held.life.first_seen_s > _TRIAL_S):
            living = {key: person for key, person in present.items() if person.life.is_certain}
            if living:
                still_id = self.tracking_id
                self._follow(_nearest_the_middle(living), "Following the person who moves: the first body never did")
                self._passed_over_id = still_id

    def _search(self, present: dict[int, _Person], time_s: float) -> None:
        lost = self._people.get(self.tracking_id)
        returned = [key for key, person in present.items() if lost and self._is_same(lost, person, time_s)]
        if lost and len(returned) == 1:
            newcomer = present[returned[0]]
            lost.place = newcomer.place
            lost.seen_s = time_s
            if not lost.life.has_moved:
                lost.life = newcomer.life  # Or the step from one fit to the next would pass for a movement.
            self._people[returned[0]] = present[returned[0]] = self._people.pop(self.tracking_id)
            self.tracking_id = returned[0]
            self._announcement = "Found the participant again"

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


def _nearest_the_middle(people: dict[int, _Person]) -> int:
    return min(people, key=lambda key: abs(np.arctan2(people[key].place[0], people[key].place[2])))
