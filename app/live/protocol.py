"""Stepping a recording through a study's phases, by the recording's own clock."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from app.live.run import LiveRun
from app.study.plan import PlannedPhase, Study
from recorder.data.details import Phase

EXTENSION_S = 30.0


@dataclass(frozen=True)
class ProtocolPosition:
    """How far a recording has got through its study's phases."""

    study: Study
    index: int = -1  # Of the planned phase that began last.
    current: PlannedPhase | None = None  # None after the last, and in a phase that isn't planned.
    ends_s: float = math.inf

    @property
    def following(self) -> PlannedPhase | None:
        return next(iter(self.study.phases[self.index + 1 :]), None)


class ProtocolRunner:
    """A study's protocol as it runs. Whoever calls it holds the capture's mutex."""

    def __init__(self, study: Study, announce: Callable[[str], None]) -> None:
        self.position = ProtocolPosition(study)
        self._study = study
        self._announce = announce

    def keep_time(self, run: LiveRun, now_s: float) -> None:
        """End each phase at the time it was due to end, however late this is called."""
        while self.position.ends_s <= now_s:
            self.move_on(run, self.position.ends_s)

    def extend(self, seconds: float) -> None:
        """Move the end of the present phase by this much."""
        self.position = replace(self.position, ends_s=self.position.ends_s + seconds)

    def move_on(self, run: LiveRun, time_s: float) -> None:
        """Begin the next planned phase, or end the last."""
        if self.position.following:
            self._begin(run, time_s, self.position.index + 1)
        elif self.position.current:
            self._leave(run, time_s, None)
            self._announce("The protocol is complete. The recording goes on until you stop it.")

    def set_phase(self, run: LiveRun, time_s: float, typed: str | None) -> None:
        """Jump to a planned phase. Any other, or none, suspends the protocol until someone moves on."""
        name = self._study.phase_meant_by(typed) if typed else None
        matches = [index for index, phase in enumerate(self._study.phases) if phase.name == name]
        current, latest = self.position.current, self.position.index
        if not matches:
            self._leave(run, time_s, typed)
        elif not (current and current.name == name) or latest + 1 in matches:
            self._begin(run, time_s, next((index for index in matches if index > latest), matches[-1]))

    def _begin(self, run: LiveRun, time_s: float, index: int) -> None:
        phase = self._study.phases[index]
        self.position = ProtocolPosition(self._study, index, phase, time_s + (phase.seconds or math.inf))
        run.set_phase(time_s, Phase(phase.name, time_s, math.inf, phase.condition, phase.id, phase.is_baseline))
        self._announce(f"Phase {index + 1} of {len(self._study.phases)}: {phase.name}")

    def _leave(self, run: LiveRun, time_s: float, name: str | None) -> None:
        self.position = ProtocolPosition(self._study, self.position.index)
        run.set_phase(time_s, Phase(name, time_s, math.inf) if name else None)
