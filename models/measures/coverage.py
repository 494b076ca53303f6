"""When the participant could be seen. Only that time counts in a rate."""

from bisect import bisect_right
from dataclasses import dataclass, field

from recorder.tracking.sight import MAX_GAP_S, Sight


@dataclass
class Spans:
    """Stretches of time, grown from the moments at which something was seen."""

    starts_s: list[float] = field(default_factory=list)
    ends_s: list[float] = field(default_factory=list)

    def add(self, time_s: float) -> None:
        if self.ends_s and time_s - self.ends_s[-1] <= MAX_GAP_S:
            self.ends_s[-1] = time_s
        else:
            self.starts_s.append(time_s)
            self.ends_s.append(time_s)

    def seconds(self, start_s: float = 0.0, end_s: float = float("inf")) -> float:
        overlapping = range(bisect_right(self.ends_s, start_s), bisect_right(self.starts_s, end_s))
        return sum((min(self.ends_s[i], end_s) - max(self.starts_s[i], start_s) for i in overlapping), 0.0)


@dataclass
class Coverage:
    body: Spans = field(default_factory=Spans)
    legs: Spans = field(default_factory=Spans)

    def add(self, time_s: float, sight: int) -> None:
        if sight:
            self.body.add(time_s)
            if sight == Sight.WHOLE_BODY:
                self.legs.add(time_s)
