"""The stress estimate for one span of a recording, with the reason for what it says."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter

from decoder.events import Event
from models.measures.coverage import Coverage
from models.stress.rate_model import Count, rate_interval, ses_probability
from models.stress.trained import StressModel
from recorder.data.classes import SMG_CLASSES, Classes, Group
from recorder.errors import InputError

SES_FROM, NES_UP_TO = 0.6, 0.4
FEWEST_OBSERVED_S = 30.0
HELPFUL_BASELINE_S = 180.0
CAUTION = "A research measure. Not a lie detector or a diagnosis, and not for decisions about a person."
_LEG_SHARE = 1203 / 2576  # Of SMG's micro-gestures.
_LEGS_IN_VIEW_SHARE = 0.8

Span = tuple[float, float]


class State(StrEnum):
    SES = "SES"
    NES = "NES"
    UNDECIDED = "undecided"


class Comparison(StrEnum):
    GROUP = "the paper's group"
    PERSON = "this person's baseline"
    TRAINED = "the stress model's training set"
    NOTHING = "nothing"


@dataclass(frozen=True, slots=True)
class Tally:
    """Micro-gestures, and the time in which they could have been seen."""

    upper_body: int = 0
    legs: int = 0
    observed_s: float = 0.0
    legs_observed_s: float = 0.0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.upper_body + other.upper_body,
            self.legs + other.legs,
            self.observed_s + other.observed_s,
            self.legs_observed_s + other.legs_observed_s,
        )

    @property
    def has_legs(self) -> bool:
        return self.legs_observed_s >= _LEGS_IN_VIEW_SHARE * self.observed_s


@dataclass(frozen=True, slots=True)
class Estimate:
    p_ses: float
    state: State
    reason: str  # Why it is undecided, if it is.
    compared_with: Comparison
    observed_s: float
    gestures_per_min: float | None = None
    rate_interval: tuple[float, float] | None = None
    baseline_s: float = 0.0

    @property
    def warning(self) -> str:
        if 0 < self.baseline_s < HELPFUL_BASELINE_S:
            return f"A baseline of {self.baseline_s:.0f} s is too short to help much: record at least 3 minutes."
        return ""

    def __str__(self) -> str:
        verdict = f"{self.state} ({self.reason})" if self.reason else self.state
        if self.gestures_per_min is None or self.rate_interval is None:
            return verdict
        low, high = self.rate_interval
        rate = f"{self.gestures_per_min:.1f} gestures/min ({low:.1f}-{high:.1f})"
        return f"{verdict}, P(SES) {self.p_ses:.2f}, {rate}, against {self.compared_with}"


class Estimator:
    def __init__(
        self, classes: Classes, earlier_baseline: Tally | None = None, trained: StressModel | None = None
    ) -> None:
        micro_gestures = [gesture for gesture in classes if gesture.micro_gesture]
        self._is_leg = {gesture.label: gesture.group == Group.LEGS for gesture in micro_gestures}
        self._paper_classes = set(self._is_leg) == {gesture.label for gesture in SMG_CLASSES if gesture.micro_gesture}
        self._leg_share = _LEG_SHARE if any(self._is_leg.values()) else 0.0
        self._earlier_baseline, self._trained = earlier_baseline or Tally(), trained
        if trained and set(trained.card.features.labels) != {gesture.label for gesture in classes}:
            raise InputError(f"The stress model in {trained.folder} was trained on other gesture classes than these.")

    def tally(self, events: Sequence[Event], coverage: Coverage, spans: Sequence[Span]) -> Tally:
        """`events` are in order of their starts, and belong to the span in which they start."""
        is_leg = [self._is_leg[event.label] for event in events_in(events, spans) if event.label in self._is_leg]
        return Tally(
            is_leg.count(False),
            is_leg.count(True),
            sum(coverage.body.seconds(*span) for span in spans),
            sum(coverage.legs.seconds(*span) for span in spans),
        )

    def estimate(self, events: Sequence[Event], coverage: Coverage, span: Span, baselines: Sequence[Span]) -> Estimate:
        baselines = merged(baselines)
        baseline = self._earlier_baseline + self.tally(events, coverage, baselines)
        spans = without(span, baselines)  # No gesture is evidence on both sides of the comparison.
        tally = self.tally(events, coverage, spans)
        comparison = self._comparison(baseline)
        if tally.observed_s < 1:
            reason = "nobody was seen" if spans else "this is the baseline"
            return Estimate(0.5, State.UNDECIDED, reason, comparison, tally.observed_s, baseline_s=baseline.observed_s)

        with_legs = tally.has_legs and baseline.has_legs
        count = self._count(tally, with_legs)
        reason = f"under {FEWEST_OBSERVED_S:.0f} s observed" if tally.observed_s < FEWEST_OBSERVED_S else ""
        if self._trained:
            p_ses = self._trained.ses_probability(events_in(events, spans), tally.observed_s)
            if self._leg_share and not tally.has_legs:
                p_ses, reason = 0.5, "this stress model needs the legs in view"
        elif comparison == Comparison.NOTHING:
            p_ses, reason = 0.5, "these gesture classes need a baseline"
        else:
            personal = self._count(baseline, with_legs) if comparison == Comparison.PERSON else None
            p_ses = ses_probability(count, personal, paper_classes=self._paper_classes)
        p_ses = round(p_ses, 4)
        if not reason and NES_UP_TO < p_ses < SES_FROM:
            reason = "the gestures fit both states"
        state = State.UNDECIDED if reason else State.SES if p_ses >= SES_FROM else State.NES
        seen = Count(count.gestures, tally.observed_s / 60)
        return Estimate(
            p_ses,
            state,
            reason,
            comparison,
            tally.observed_s,
            seen.gestures / seen.minutes,
            rate_interval(seen),
            baseline.observed_s,
        )

    def _comparison(self, baseline: Tally) -> Comparison:
        if self._trained:
            return Comparison.TRAINED
        if baseline.observed_s >= FEWEST_OBSERVED_S:
            return Comparison.PERSON
        return Comparison.GROUP if self._paper_classes else Comparison.NOTHING

    def _count(self, tally: Tally, with_legs: bool) -> Count:
        """Time without the legs counts only for the share of gestures that the upper body makes."""
        seconds = (1 - self._leg_share) * tally.observed_s + with_legs * self._leg_share * tally.legs_observed_s
        return Count(tally.upper_body + with_legs * tally.legs, seconds / 60)


def events_in(events: Sequence[Event], spans: Sequence[Span]) -> list[Event]:
    start_of = attrgetter("start_s")
    return [
        event
        for start_s, end_s in spans
        for event in events[bisect_left(events, start_s, key=start_of) : bisect_left(events, end_s, key=start_of)]
    ]


def merged(spans: Sequence[Span]) -> list[Span]:
    result: list[Span] = []
    for start_s, end_s in sorted(spans):
        if result and start_s <= result[-1][1]:
            result[-1] = (result[-1][0], max(end_s, result[-1][1]))
        else:
            result.append((start_s, end_s))
    return result


def without(span: Span, holes: Sequence[Span]) -> list[Span]:
    edges = [span[0], *(min(max(edge, span[0]), span[1]) for hole in holes for edge in hole), span[1]]
    return [(start_s, end_s) for start_s, end_s in zip(edges[::2], edges[1::2], strict=True) if start_s < end_s]
