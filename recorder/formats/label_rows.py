"""What rows of labels say: which frames, and which class."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from decoder.categorical import Categorical, derived
from decoder.event_columns import EventColumns, time_order
from recorder.data.classes import Classes
from recorder.files.tables import parse_number

if TYPE_CHECKING:
    from recorder.files.columns import Columns

_LONGEST_S = 1e12  # Past any recording, and its frames can still be counted.


def frame_spans(
    rows: Columns, fps: float, frame_count: int, *, first: int = 1, are_events: bool = True
) -> NDArray[np.int32]:
    """The 1-based `[row, start or end]` of rows whose own frames count from `first`, or which are in seconds.

    An event's `end_s` is the time of its last frame. A stretch of time, such as a phase, stops short of that frame.
    """
    frames = np.empty((len(rows), 2), np.int32)
    for part, block in rows.blocks():
        frames[part] = _frame_spans(block, fps, frame_count - 1 + first, first, are_events) + (1 - first)
    return frames


def _frame_spans(rows: Columns, fps: float, last: int, first: int, are_events: bool) -> NDArray[np.int64]:
    def in_frames(column: str) -> NDArray[np.int64]:
        return np.asarray(np.rint(rows.numbers(column).clip(-_LONGEST_S, _LONGEST_S) * fps), np.int64)

    given = rows.places
    starts = rows.whole_numbers("start") if "start" in given else in_frames("start_s") + first
    if "end" in given:
        ends = rows.whole_numbers("end")
    elif "end_s" in given:
        stops = in_frames("end_s") + first
        ends = np.where(are_events & (stops != last + 1), stops, stops - 1)
    else:
        column = next(name for name in given if name.startswith("duration"))
        in_seconds = column == "duration_s" or (column == "duration" and "start_s" in given)
        ends = starts + (in_frames(column) if in_seconds else rows.whole_numbers(column)) - 1
    rows.refuse(ends < starts, lambda at: f"the end, {ends[at]}, comes before the start, {starts[at]}")
    rows.refuse(
        (starts < first) | (ends > last),
        lambda at: f"frames {starts[at]} to {ends[at]} lie outside the recording's {first} to {last}",
    )
    return np.column_stack([starts, ends])


def labels_in(rows: Columns, column: str, classes: Classes, problem: str) -> Categorical[str]:
    """`problem` is for a cell that names no class, and has a {} for its text."""
    texts = rows.texts(column)
    labels = derived(lambda text: label_named(text, classes) or "", texts)
    rows.refuse(~labels.where(bool), lambda at: problem.replace("{}", texts[at][:40], 1))
    return labels


def events_at(labels: Categorical[str], frames: NDArray[np.int32], fps: float) -> EventColumns:
    """In time order."""
    order = time_order(frames)
    labels, frames = labels.take(order), frames[order]
    del order  # At a table's limit, each of these arrays is large.
    seconds = np.subtract(frames, 1, dtype=np.float64)
    seconds /= fps
    return EventColumns(labels, frames, seconds)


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


@lru_cache(1024)
def _words(text: str) -> list[str]:
    return normalize("NFKC", text).casefold().replace("_", " ").replace("-", " ").split()
