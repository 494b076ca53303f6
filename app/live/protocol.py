"""Stepping a recording through a study's phases, by the recording's own clock."""

import math
from collections.abc import Callable

from app.live.run import LiveRun
from app.study.plan import PlannedPhase, Study
from recorder.data.details import Phase

EXTENSION_S = 30.0


class ProtocolRunner:
    """Whoever changes it holds the capture's mutex. A view may read it at any time."""

    def __init__(self, study: Study, announce: Callable[[str], None]) -> None:
        self.study = study
        self.place = -1  # Of the planned phase that began last.
        self.current: PlannedPhase | None = None  # None after the last, and in a phase that isn't planned.
        self.ends_s = math.inf
        self._announce = announce

    @property
    def following(self) -> PlannedPhase | None:
        return next(iter(self.study.phases[self.place + 1 :]), None)

    def keep_time(self, take: LiveRun, now_s: float) -> None:
        """A phase ends when it was due to, however late this is called."""
        while self.ends_s <= now_s:
            self.move_on(take, self.ends_s)

    def move_on(self, take: LiveRun, time_s: float) -> None:
        if self.following:
            self._begin(take, time_s, self.place + 1)
        elif self.current:
            self._leave(take, time_s, None)
            self._announce("The protocol is complete. The recording goes on until you stop it.")

    def set_phase(self, take: LiveRun, time_s: float, typed: str | None) -> None:
        """A planned phase is jumped to. Any other, or none, suspends the protocol until someone moves on."""
        name = self.study.phase_meant_by(typed) if typed else None
        places = [place for place, phase in enumerate(self.study.phases) if phase.name == name]
        if not places:
            self._leave(take, time_s, typed)
        elif not (self.current and self.current.name == name) or self.place + 1 in places:
            self._begin(take, time_s, next((place for place in places if place > self.place), places[-1]))

    def _begin(self, take: LiveRun, time_s: float, place: int) -> None:
        self.place = place
        self.current = phase = self.study.phases[place]
        self.ends_s = time_s + (phase.seconds or math.inf)
        take.set_phase(time_s, Phase(phase.name, time_s, math.inf, phase.condition, phase.id, phase.is_baseline))
        self._announce(f"Phase {place + 1} of {len(self.study.phases)}: {phase.name}")

    def _leave(self, take: LiveRun, time_s: float, name: str | None) -> None:
        self.current = None
        self.ends_s = math.inf
        take.set_phase(time_s, Phase(name, time_s, math.inf) if name else None)
