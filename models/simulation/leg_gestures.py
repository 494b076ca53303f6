"""Gestures of the legs, acted on a puppet."""

import numpy as np

from models.simulation.body import OUTWARD, SIDES
from models.simulation.curves import FPS, oscillation, point_in, pulse, unit
from models.simulation.puppet import Puppet


class Legs:
    def __init__(self, puppet: Puppet) -> None:
        self._puppet, self._random = puppet, puppet.random
        self.crossed_side: int | None = None

    def cross(self, start: int, frames: int) -> None:
        puppet, random = self._puppet, self._random
        side = self.crossed_side = int(random.integers(2))
        other = puppet.feet[1 - side, start]
        over_the_knee = puppet.seated and random.random() < 0.6
        beyond = point_in(random, ((-0.18, -0.05), (0.12, 0.25) if over_the_knee else (0.0, 0.06), (-0.16, -0.07)))
        if not puppet.seated and random.random() < 0.25:
            beyond[2] *= -1
        puppet.step(side, other + beyond * OUTWARD[side], start, frames, random.uniform(0.03, 0.12))

    def move(self, start: int, frames: int) -> None:
        choice = self._random.random()
        if self.crossed_side is not None:
            self._step(self.crossed_side, start, frames)
            self.crossed_side = None
        elif choice < 0.4:
            first, count = (int(self._random.integers(2)), max(round(frames / FPS / self._random.uniform(0.5, 1.0)), 1))
            for index in range(count):
                self._step(SIDES[(first + index) % 2], start + index * frames / count, frames / count)
        else:
            self._swing(start, frames, shaking=choice < 0.75)

    def _step(self, side: int, start: float, frames: float) -> None:
        puppet, random = self._puppet, self._random
        here = puppet.feet[side, int(start)]
        spots = [
            puppet.stance[side] + point_in(random, ((-0.03, 0.12), (0, 0), (-0.16, 0.14))) * OUTWARD[side]
            for _ in range(3)
        ]
        spot = max(spots, key=lambda spot: float(np.linalg.norm(spot - here)))
        puppet.step(side, spot, start, frames, random.uniform(0.01, 0.08))
        self._unload(side, start, frames)

    def _swing(self, start: int, frames: int, *, shaking: bool) -> None:
        """Lift a heel or a foot, perhaps shake it, and put it back."""
        puppet, random = self._puppet, self._random
        side = int(random.integers(2))
        shape = pulse(puppet.frame_count, start, start + frames, random.uniform(0.25, 0.7) * FPS)
        lift = point_in(random, ((-0.02, 0.1), (0.035, 0.14), (-0.2, 0.2))) * random.uniform(0.5, 1.2)
        shake = oscillation(random, puppet.frame_count, random.uniform(1.0, 4.5))[:, None] * unit(
            random.normal(0, 1, 3)
        )
        offset = lift + shake * (random.uniform(0.015, 0.06) if shaking else 0)
        offset[:, 1] = np.abs(offset[:, 1])
        puppet.feet[side] += shape[:, None] * offset * OUTWARD[side]
        puppet.knee_turn[side] += shape * random.normal(0, 0.3)
        self._unload(side, start, frames)

    def _unload(self, side: int, start: float, frames: float) -> None:
        if not self._puppet.seated:
            lean = pulse(self._puppet.frame_count, start - 4, start + frames + 4, 0.4 * FPS)
            self._puppet.sway[:, 0] -= OUTWARD[side][0] * self._random.uniform(0.01, 0.07) * lean
