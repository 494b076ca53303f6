"""Gestures of the arms, head and shoulders, acted on a puppet."""

from collections.abc import Sequence

import numpy as np

from models.simulation import places
from models.simulation.body import ELBOWS, HANDS, HIPS, LEFT, OUTWARD, RIGHT, SHOULDERS, SIDES
from models.simulation.curves import FPS, Array, oscillation, point_in, pulse, unit, wander
from models.simulation.places import HandTarget
from models.simulation.puppet import CONTACT, Puppet
from recorder.data.labels.postures import POSTURES, UNKNOWN_POSTURE, Posture
from recorder.data.skeleton import Joint

# The gestures that are the way into a posture.
POSTURE_OF = {
    "fold_arms": Posture.FOLDED,
    "hold_arms": Posture.FOLDED,
    "arms_behind": Posture.BEHIND,
    "arms_akimbo": Posture.AKIMBO,
}


class Arms:
    """A puppet's arms and their current posture, from which each gesture starts and to which it returns."""

    def __init__(self, puppet: Puppet, at_ease: Sequence[Array] | None = None) -> None:
        self._puppet, self._random = puppet, puppet.random
        self._at_ease = list(at_ease or (self._resting() if puppet.seated else self._hanging()))
        self.touches = places.TOUCHES
        self.posture = Posture.FREE
        self.held = np.zeros(puppet.frame_count, np.int8)  # Each frame's index into POSTURES.
        self.return_frames = 0  # How long the last gesture took to come back.
        self._home = self._at_ease
        puppet.arms[:] = self._home

    @property
    def is_at_ease(self) -> bool:
        return self._home is self._at_ease

    def relax(self, start: int, frames: int, *, anywhere: bool = True) -> None:
        """Go to a resting place. Leaving a posture is not a gesture."""
        elsewhere = anywhere and self._random.random() < (0.6 if self._puppet.seated else 0.25)
        self._settle(Posture.FREE, self._resting() if elsewhere else self._at_ease, start, frames)

    def take_posture(self, label: str, start: int, frames: int) -> None:
        side = self._side()
        if label == "fold_arms":
            place = self._pick(places.FOLDED)
            tracks = self._pair(place, unevenness_m=0.03)
            if self._random.random() < 0.3:
                tracks[side] = self._pair(place)[side]
        elif label == "arms_behind":
            tracks = self._pair(places.BEHIND)
        elif label == "arms_akimbo":
            tracks = self._pair(places.AKIMBO)
            if self._random.random() < 0.22:
                tracks[side] = self._at_ease[side]
        else:
            tracks = [self._pair(places.HOLDING)[side]] * 2
            tracks[1 - side] = self._puppet.track(np.array([0.16, -0.58, 0.1]), np.array([0.25, -0.3, -0.2]))
        # The hands arrive early and spend the rest of the gesture settling in.
        travel = min(0.7 * frames, self._random.uniform(0.4, 1.2) * FPS + 0.3 * max(frames - 1.2 * FPS, 0))
        fidget = pulse(self._puppet.frame_count, start, start + frames, 6)[:, None] * self._random.uniform(0.003, 0.015)
        self._settle(POSTURE_OF[label], tracks, start, travel)
        for arm in self._puppet.arms:
            arm[:, CONTACT] += fidget * wander(self._random, len(arm), 0.25, 3)

    def clasp(self, start: int, frames: int) -> None:
        self._settle(Posture.HANDS_TOGETHER, self._clasped(), start, 0.75 * frames)

    def touch(self, label: str, start: int, frames: int) -> None:
        seated_too = places.SEATED_SCRATCHES * 2 if self._puppet.seated and label == "scratch_body" else ()
        place = self._pick((*self.touches[label], *seated_too))
        during = None
        if place.on_head:
            self._move_head(start, frames, self._random.uniform(-0.01, 0.09 if self._puppet.seated else 0.05))
            during = Posture.HAND_AT_HEAD
        elif label == "scratch_body" and self._random.random() < 0.4:
            self._move_head(start, frames, self._random.uniform(0.01, 0.06))
        self.visit([place], start, frames, during)

    def rub_hands(self, start: int, frames: int) -> None:
        if frames < 1.3 * FPS and self.posture != Posture.HANDS_TOGETHER:
            self.clasp(start, frames)
            return
        place = places.UNDER_THE_CHIN if self._random.random() < 0.12 else places.RUBBING
        tracks = self._clasped() if self._random.random() < 1 / 3 else self._pair(place, unevenness_m=0.005)
        rub = self._rub(self._random.uniform(0.008, 0.035), self._random.uniform(1.0, 3.5), (0.2, 1, 1))
        tracks[LEFT][:, CONTACT] += rub
        tracks[RIGHT][:, CONTACT] -= rub
        if self._random.random() < 0.4:
            self.posture, self._home = Posture.HANDS_TOGETHER, self._clasped()
        self._go_and_return({side: [tracks[side]] for side in SIDES}, start, frames, Posture.HANDS_TOGETHER)

    def handle_object(self, start: int, frames: int) -> None:
        """Hold one hand still and fiddle at it with the other, while looking down."""
        side = self._side()
        held = self._pair(places.LOOKED_AT)[side]
        busy = held.copy()
        busy[:, CONTACT] += point_in(self._random, ((0.03, 0.11), (0.0, 0.04), (-0.07, -0.01)))
        busy[:, CONTACT] *= [-1, 1, 1]
        busy[:, CONTACT] += self._random.uniform(0.004, 0.012) * wander(self._random, len(busy), 0.2, 3)
        self._move_head(start, frames, self._random.uniform(0.01, 0.07))
        self._go_and_return({side: [held], 1 - side: [busy]}, start, frames, Posture.HANDS_TOGETHER)

    def turtle_neck(self, start: int, frames: int) -> None:
        puppet, random = self._puppet, self._random
        shape = pulse(puppet.frame_count, start, start + frames, random.uniform(0.2, 0.6) * FPS)[:, None]
        rise = 0.015 * 4.5 ** random.random()
        for side in SIDES:
            lift = (
                shape * rise * np.array([-random.uniform(0, 0.4), random.uniform(0.75, 1.1), random.uniform(-0.2, 0.4)])
            )
            puppet.trunk[:, SHOULDERS[side]] += lift * OUTWARD[side]
            puppet.arms[side, :, CONTACT] += lift * (random.random() if puppet.seated else 1)
        puppet.trunk[:, Joint.HEAD] += shape * point_in(random, ((-0.025, 0.025), (-0.035, 0.005), (-0.025, 0.025)))
        puppet.trunk[:, Joint.SPINE_SHOULDER, 1:2] += shape * rise * random.uniform(0, 0.35)
        if self.posture not in POSTURE_OF.values() and rise > 0.022 and random.random() < 0.6:
            self.visit([places.PALMS_UP], start, frames)

    def illustrate(self, start: int, frames: int) -> None:
        count = max(round(frames / FPS / self._random.uniform(0.8, 2.5)), 1)
        if self._random.random() < 0.06:
            self.visit([places.CLAPPING], start, frames)
        elif self._random.random() < 0.18 and 1.4 * FPS < frames < 4 * FPS:
            near, far = places.SWIPE
            self.visit(((near, far), (near, near, far), (far, near))[self._random.integers(3)], start, frames)
        elif self._random.random() < 0.5:
            self.visit([self._pick(places.IN_THE_AIR)] * count, start, frames)
        else:
            self.visit([self._pick(places.IN_THE_AIR) for _ in range(count)], start, frames)

    def imitate(self, real_joints: Array, start: int, frames: int) -> None:
        """Play a real person's arm movement, given in chest coordinates."""
        moments = (np.arange(self._puppet.frame_count) - start).clip(0, len(real_joints) - 1)
        tracks = tracks_of(self._puppet, real_joints[moments])
        self._go_and_return({side: [tracks[side]] for side in SIDES}, start, frames, travel_s=0.35)

    def visit(self, route: Sequence[HandTarget], start: int, frames: int, during: Posture | None = None) -> None:
        sides = SIDES if self._random.random() < route[0].both_hands else (self._side(),)
        stops = [self._pair(place) for place in route]
        for place, tracks in zip(route, stops, strict=True):
            rub = self._rub(
                self._random.uniform(*place.rub_m), self._random.uniform(*place.rub_hertz), place.rub_direction
            )
            for side in sides:
                tracks[side][:, CONTACT] += rub
                if len(sides) == 2:
                    tracks[side][:, 0] = np.maximum(
                        np.abs(tracks[side][:, 0]), 0.03 + 0.08 * (place in places.IN_THE_AIR)
                    )
        self._go_and_return({side: [tracks[side] for tracks in stops] for side in sides}, start, frames, during)

    def _go_and_return(
        self,
        routes: dict[int, list[Array]],
        start: int,
        frames: int,
        during: Posture | None = None,
        travel_s: float | None = None,
    ) -> None:
        leaves_hip = self.posture == Posture.AKIMBO and any(
            self._home[side] is not self._at_ease[side] for side in routes
        )
        if leaves_hip or (len(routes) == 2 and self.posture in POSTURE_OF.values()):
            # Going back into the posture would be a gesture of its own.
            for side in set(SIDES) - set(routes):
                self._puppet.reach(side, self._at_ease[side], start, 0.8 * FPS)
            self.posture, self._home = Posture.FREE, self._at_ease
        out, back = (min((travel_s or self._random.uniform(0.35, 1.1)) * FPS, 0.42 * frames) for _ in range(2))
        for side, route in routes.items():
            late = self._random.uniform(0, 2)
            self._puppet.reach(side, route[0], start + late, out)
            leg_frames = (frames - out - back) / len(route)
            for index, track in enumerate(route[1:]):
                self._puppet.reach(side, track, start + out + (index + 0.5) * leg_frames, max(leg_frames, 0.4 * FPS))
            self._puppet.reach(side, self._home[side], start + frames - back - late, back)
        # With one hand away, the arms are neither free nor still in their posture.
        self._note(during or (None if self.posture in POSTURE_OF.values() else Posture.FREE), start, out)
        self._note(self.posture, start + frames - back, back)
        self.return_frames = int(back)

    def _settle(self, posture: Posture, tracks: list[Array], start: int, frames: float) -> None:
        self.posture, self._home = posture, tracks
        for side in SIDES:
            late = min(self._random.exponential(0.1), 0.45) * frames
            self._puppet.reach(side, tracks[side], start + late, frames - late)
        self._note(posture, start, frames)

    def _note(self, posture: Posture | None, start: float, frames: float) -> None:
        """Label the posture from now on. On the way there it is unknown."""
        index = POSTURES.index(posture) if posture else UNKNOWN_POSTURE
        leaving, arriving = (max(round(start + share * frames), 0) for share in (0.2, 0.8))
        on_the_way = self.held[leaving:arriving]
        on_the_way[on_the_way != index] = UNKNOWN_POSTURE
        self.held[arriving:] = index

    def _hanging(self) -> list[Array]:
        """Return tracks for hanging arms, which follow gravity and not the leaning chest."""
        tracks = self._pair(places.HANGING)
        swing_m = self._random.uniform(0.2, 0.55)
        for side, track in enumerate(tracks):
            track[:, CONTACT] += swing_m * (self._puppet.down * OUTWARD[side] + [0, 1, 0])
            track[:, 0] = np.maximum(track[:, 0], 0.15)
        return tracks

    def _resting(self) -> list[Array]:
        rests = places.SEATED_RESTS if self._puppet.seated else places.STANDING_RESTS
        if self._puppet.seated and self._random.random() < 0.4:
            return [self._pair(self._pick((*rests, places.HANGING)))[side] for side in SIDES]
        return self._pair(self._pick(rests))

    def _clasped(self) -> list[Array]:
        return self._pair(places.SEATED_CLASPED if self._puppet.seated else places.CLASPED, unevenness_m=0.005)

    def _move_head(self, start: int, frames: int, bow_m: float) -> None:
        shape = pulse(self._puppet.frame_count, start, start + frames, 0.5 * FPS)[:, None]
        bow = shape * np.array([self._random.normal(0, 0.015), -0.4 * bow_m, bow_m])
        self._puppet.trunk[:, Joint.HEAD] += bow
        self._puppet.trunk[:, Joint.NECK] += 0.3 * bow

    def _pair(self, place: HandTarget, unevenness_m: float = 0.012) -> list[Array]:
        """Return tracks for both hands to nearly mirrored spots."""
        puppet, random = self._puppet, self._random
        spot = point_in(random, place.box)
        elbow = point_in(random, place.elbow)
        fingers = random.uniform(*place.fingers_m)
        tracks = []
        for side in SIDES:
            contact = puppet.place(side, Joint.HEAD) + spot if place.on_head else puppet.body.fitted(spot)
            if place.on_hips:
                hip = puppet.place(side, HIPS[side]) - puppet.place(side, Joint.SPINE_BASE)
                contact = contact + spot[0] * (unit(hip) - [1, 0, 0])
            restlessness = random.uniform(0.001, 0.005) * wander(random, puppet.frame_count, 1.0, 3)
            uneven = random.normal(0, unevenness_m, 3) * (0.5 if place.on_head else 1)
            tracks.append(puppet.track(contact + uneven + restlessness, elbow + random.normal(0, 0.03, 3), fingers))
        return tracks

    def _rub(self, size_m: float, hertz: float, direction: tuple[float, float, float] | None) -> Array:
        axis = self._random.normal(0, (1, 1, 0.3)) if direction is None else direction + self._random.normal(0, 0.2, 3)
        wave = oscillation(self._random, self._puppet.frame_count, hertz)[:, None]
        rub: Array = size_m * (wave * unit(axis) + 0.25 * wander(self._random, len(wave), 0.4, 3))
        return rub

    def _pick(self, options: Sequence[HandTarget]) -> HandTarget:
        return options[int(self._random.integers(len(options)))]

    def _side(self) -> int:
        return RIGHT if self._random.random() < 0.6 else LEFT


def tracks_of(puppet: Puppet, local_joints: Array) -> list[Array]:
    """Return the tracks that reproduce real arms, given in chest coordinates."""
    return [
        puppet.track(
            local_joints[:, HANDS[side]] * OUTWARD[side],
            local_joints[:, ELBOWS[side]] * OUTWARD[side] + [0.02, 0, -0.03],
        )
        for side in SIDES
    ]
