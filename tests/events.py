"""Events at a regular frame rate."""

from decoder.events import Event


def event_at(label, start, end, fps):
    return Event(label, start, end, (start - 1) / fps, (end - 1) / fps)
