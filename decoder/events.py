"""A gesture, placed in a recording's own frames and time."""

from dataclasses import dataclass

CONFIDENCE_MEANING = (
    "The model's probability, from 0 to 1, that the event's group of classes is right. The class itself is less sure. "
    "A model that could not be calibrated gives its mean probability for the class instead. It is 1 for an event "
    "that a person added."
)


@dataclass(frozen=True, slots=True)
class Event:
    """A gesture. Frames are 1-based and inclusive; `start_s` and `end_s` are those frames' timestamps.

    The gesture lasts through its last frame, so whatever shows or exports its end or length uses `stop_s`.
    """

    label: str
    start_frame: int
    end_frame: int
    start_s: float
    end_s: float
    confidence: float = 1.0
    final_s: float | None = None  # When the pipeline announced it; None for a person's label.

    @property
    def frame_count(self) -> int:
        return self.end_frame - self.start_frame + 1

    @property
    def middle_frame(self) -> int:
        """The frame that decides where an event belongs when it crosses the edge of a span."""
        return (self.start_frame + self.end_frame) // 2

    @property
    def is_by_person(self) -> bool:
        return self.final_s is None

    def stop_s(self, fps: float) -> float:
        """Return the time at which its last frame ends."""
        return self.end_s + 1 / fps

    def duration_s(self, fps: float) -> float:
        """Return the seconds from the start of its first frame to the end of its last."""
        return self.stop_s(fps) - self.start_s

    @property
    def known_s(self) -> float:
        """The first moment at which a running estimate may use this event."""
        return self.end_s if self.final_s is None else self.final_s
