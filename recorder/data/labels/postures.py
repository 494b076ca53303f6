"""The postures that arms are held in. A gesture is the way into one; holding it is not a gesture."""

from dataclasses import dataclass
from enum import StrEnum


class Posture(StrEnum):
    """A way of holding the arms. The order is that of a network's outputs."""

    FREE = "free"
    FOLDED = "folded"
    AKIMBO = "akimbo"
    BEHIND = "behind"
    HANDS_TOGETHER = "hands_together"
    HAND_AT_HEAD = "hand_at_head"


POSTURES = tuple(Posture)
UNKNOWN_POSTURE = -1  # Among indices into POSTURES.


@dataclass(frozen=True, slots=True)
class HeldPosture:
    start_s: float
    end_s: float
    posture: Posture
