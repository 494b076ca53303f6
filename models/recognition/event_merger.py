"""Making one event of a gesture that a dropout, or its sheer length, split into pieces."""

from dataclasses import replace

from decoder.events import Event
from models.recognition.segmentation import MAX_DROPOUT_S

_REACH_S = MAX_DROPOUT_S + 0.15  # A piece's edges may lie a few frames off the dropout's.
_PATIENCE_S = 0.5  # For the decoder to pick the gesture up again, and to announce it once it has ended.


class EventMerger:
    """Holds back only an event that may go on, so that all others are final as soon as they are decided."""

    def __init__(self) -> None:
        self.held: Event | None = None
        self._due_s = 0.0

    def add(self, event: Event, *, may_go_on: bool) -> list[Event]:
        """Add an event, and return those that are now final."""
        if self.held and self.held.label == event.label and event.start_s - self.held.end_s <= _REACH_S:
            event = _joined(self.held, event)
            self.held = None
        final = self.release(event.known_s)
        if not may_go_on:
            return [*final, event]
        self.held = event
        self._due_s = event.end_s + _REACH_S + _PATIENCE_S
        return final

    def wait(self, time_s: float, under_way: str | None, now_s: float) -> list[Event]:
        """Note that the frame at `time_s` was decoded with this provisional label, and return any final event."""
        if self.held and under_way == self.held.label:
            self._due_s = max(self._due_s, time_s + _PATIENCE_S)
        return self.release(now_s) if time_s > self._due_s else []

    def release(self, now_s: float) -> list[Event]:
        held, self.held = self.held, None
        return [replace(held, final_s=now_s)] if held else []


def _joined(first: Event, second: Event) -> Event:
    evidence = first.confidence * first.frame_count + second.confidence * second.frame_count
    confidence = round(evidence / (first.frame_count + second.frame_count), 4)
    return replace(second, start_frame=first.start_frame, start_s=first.start_s, confidence=confidence)
