"""What a row of labels says: which frames, and which class."""

from unicodedata import normalize

from decoder.events import Event
from recorder.data.classes import Classes
from recorder.files.tables import Row, parse_number


def frame_span(row: Row, fps: float, frame_count: int, *, first: int = 1, is_event: bool = True) -> tuple[int, int]:
    """The 1-based inclusive frames of a row whose own frames count from `first`, or which is in seconds.

    An event's `end_s` is the time of its last frame. A stretch of time, such as a phase, stops short of that frame.
    """
    cells = row.cells
    last = frame_count - 1 + first
    start = row.whole_number("start") if "start" in cells else round(row.number("start_s") * fps) + first
    if "end" in cells:
        end = row.whole_number("end")
    elif "end_s" in cells:
        stop = round(row.number("end_s") * fps) + first
        end = stop if is_event and stop != last + 1 else stop - 1
    else:
        column = next(name for name in cells if name.startswith("duration"))
        in_seconds = column == "duration_s" or (column == "duration" and "start_s" in cells)
        end = start + (round(row.number(column) * fps) if in_seconds else row.whole_number(column)) - 1
    if end < start:
        raise row.error(f"the end, {end}, comes before the start, {start}")
    if start < first or end > last:
        raise row.error(f"frames {start} to {end} lie outside the recording's {first} to {last}")
    return start + 1 - first, end + 1 - first


def event_at(label: str, start: int, end: int, fps: float) -> Event:
    return Event(label, start, end, (start - 1) / fps, (end - 1) / fps)


def label_named(text: str, classes: Classes) -> str | None:
    """The label of the class that has this label, or else this number in label files, or else this name."""
    words = _words(text)
    number = parse_number(text)
    for matches in (
        [gesture for gesture in classes if gesture.label == text.lower()],
        [gesture for gesture in classes if gesture.file_id == number],
        [gesture for gesture in classes if words in (_words(gesture.label), _words(gesture.name))],
    ):
        if len(matches) == 1:
            return matches[0].label
    return None


def _words(text: str) -> list[str]:
    return normalize("NFKC", text).casefold().replace("_", " ").replace("-", " ").split()
