"""When the participant could be seen. Only that time counts in a rate."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from typing import Self

from recorder.tracking.sight import MAX_GAP_S, Sight


@dataclass
class SeenTime:
    """Stretches of time, grown from the moments at which something was seen."""

    starts_s: list[float] = field(default_factory=list)
    ends_s: list[float] = field(default_factory=list)

    def add(self, time_s: float) -> None:
        if self.ends_s and time_s - self.ends_s[-1] <= MAX_GAP_S:
            self.ends_s[-1] = time_s
        else:
            self.starts_s.append(time_s)
            self.ends_s.append(time_s)

    def seconds(self, start_s: float = 0.0, end_s: float = math.inf) -> float:
        overlapping = range(bisect_right(self.ends_s, start_s), bisect_right(self.starts_s, end_s))
        return sum((min(self.ends_s[i], end_s) - max(self.starts_s[i], start_s) for i in overlapping), 0.0)

    def touches(self, start_s: float, end_s: float) -> bool:
        index = bisect_left(self.ends_s, start_s)
        return index < len(self.ends_s) and self.starts_s[index] <= end_s


@dataclass
class Coverage:
    body: SeenTime = field(default_factory=SeenTime)
    legs: SeenTime = field(default_factory=SeenTime)

    @classmethod
    def throughout(cls) -> Self:
        """For labels that come without a skeleton."""
        return cls(SeenTime([0.0], [math.inf]), SeenTime([0.0], [math.inf]))

    def add(self, time_s: float, sight: int) -> None:
        if sight:
            self.body.add(time_s)
            if sight == Sight.WHOLE_BODY:
                self.legs.add(time_s)
