"""A label file's annotations as events of one recording. Whatever is left out or changed is named."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from app.tasks.batch import listed
from app.tasks.importing.selection import (
    SKIPPED,
    Answers,
    QuestionError,
    chosen,
    class_of_each,
    full_name,
    labels_question,
    with_counts,
)
from app.tasks.importing.time_alignment import file_clock, frames_of, in_one_unit
from decoder.events import Event
from recorder.data.annotations import Annotation, Exported, LabelFile, Unit
from recorder.data.classes import Classes
from recorder.data.clock import Clock, RegularClock, clock_of
from recorder.data.film import Alignment
from recorder.data.recording import Recording
from recorder.data.spans import FRAMES, FrameSpan, holds, merged
from recorder.errors import InputError
from recorder.files.paths import File
from recorder.formats.table import read_label_file

_MOST_NAMED = 30


@dataclass(frozen=True)
class Fitted:
    format: str
    events: tuple[Event, ...]
    covered: tuple[FrameSpan, ...]  # Where the file says that these gestures, and no others, were made.
    mapping: dict[str, str]  # From each of the file's labels to its class.
    exported: Exported | None
    notes: list[str]
    cautions: list[str]


def fit_file(
    path: Path, recording: Recording, classes: Classes, answers: Answers, *, is_scored: bool = False
) -> Fitted:
    """Where it `is_scored`, an unknown label is kept as it is, and frames outside the recording are an error."""
    description, file = read_label_file(File(path))
    try:
        return _fit(description, file, recording, classes, answers, is_scored)
    except QuestionError as error:
        raise QuestionError(replace(error.question, text=f"{path}: {error.question.text}")) from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _fit(
    description: str, file: LabelFile, recording: Recording, classes: Classes, answers: Answers, is_scored: bool
) -> Fitted:
    notes: list[str] = []
    details = recording.details()
    annotations = chosen(file, recording.name, details.participant, answers, notes)
    # Scoring goes by frames, so where a file has them, the skeletons need not be read for their times.
    goes_by_frames = is_scored and answers.unit is None and all(one.frames for one in annotations)
    needs_times = recording.has_frames and not goes_by_frames
    clock = clock_of(recording) if needs_times else RegularClock(details.fps, recording.frame_count())
    annotations = in_one_unit(annotations, Unit.FRAMES if goes_by_frames else answers.unit, clock)
    timing = file_clock(file, annotations, recording.film(), details.markers, answers, notes)
    known = class_of_each(annotations, file, classes, answers)
    named = [(full_name(one.text, one.modifiers), label) for one, label in zip(annotations, known, strict=True)]
    if not is_scored and (unknown := Counter(name for name, label in named if label is None)):
        raise QuestionError(labels_question(unknown, classes))
    if skipped := Counter(name for name, label in named if label == SKIPPED):
        notes.append(f"Skipped, as asked: {with_counts(skipped)}.")
    wanted = [one for one, label in zip(annotations, known, strict=True) if label != SKIPPED]
    mapping = [(name, label or name.lower()) for name, label in named if label != SKIPPED]
    _check(wanted, clock, is_scored)
    covered = _covered(answers, timing, clock, notes)
    events, cautions = _events(wanted, [label for _, label in mapping], timing, clock, covered)
    if wanted and not events and not is_scored:
        raise InputError(f"None of it fits the recording's {clock.duration_s:.1f} s. {' '.join(cautions)}")
    return Fitted(description, events, covered, dict(mapping), file.exported, notes, cautions)


def _check(annotations: Sequence[Annotation], clock: Clock, is_scored: bool) -> None:
    for one in annotations:
        if (span := one.frames or one.seconds) and span[1] < span[0]:
            raise InputError(f"{one} ends before it starts.")
        if one.frames and (one.frames[0] < 1 or (is_scored and one.frames[1] > clock.last_number)):
            raise InputError(
                f"{one} is no stretch of the recording's frames, which count from 1 to {clock.last_number}."
            )


def _covered(answers: Answers, timing: Alignment, clock: Clock, notes: list[str]) -> tuple[FrameSpan, ...]:
    spans_s = np.array(answers.covers or [(timing.time_s(0.0), clock.duration_s)], float)
    edges = clock.nearest_numbers(np.minimum(spans_s, (np.inf, clock.duration_s)))
    if not answers.covers and edges[0, 0] > 1:
        notes.append(f"Its clock starts {spans_s[0, 0]:.1f} s into the recording, so the time before stays unreviewed.")
    covered = merged(((max(first, 1), stop - 1) for first, stop in edges.tolist() if max(first, 1) < stop), FRAMES)
    if not covered:
        raise InputError(f"It covers none of the recording's {clock.duration_s:.1f} s.")
    return covered


def _events(
    annotations: Sequence[Annotation],
    labels: Sequence[str],
    timing: Alignment,
    clock: Clock,
    covered: Sequence[FrameSpan],
) -> tuple[tuple[Event, ...], list[str]]:
    """Return the events in time order, and a caution for each way in which some were left out or changed."""
    events: dict[Event, None] = {}
    named = defaultdict(list)
    for one, label, span in zip(annotations, labels, frames_of(annotations, timing, clock), strict=True):
        first, last = (min(max(frame, 1), clock.last_number) for frame in span or (0, 0))
        event = Event(label, first, last, clock.time_at(first), clock.time_at(last))
        if span is None:
            named["Left out, for having no time"].append(one)
        elif span[1] < 1:
            named["Left out, as before the recording's start"].append(one)
        elif span[0] > clock.last_number:
            named["Left out, as past the recording's end"].append(one)
        elif not holds(covered, event.middle_frame):
            named["Left out, as outside the time that the file covers"].append(one)
        elif event in events:
            named["Left out, as the same event a second time"].append(one)
        else:
            events[event] = None
            if span != (first, last):
                named["Cut short at the recording's start or end"].append(one)
            if one.seconds and one.seconds[0] == one.seconds[1]:
                named["Point events, kept as one frame each"].append(one)
            if one.is_estimated:
                named["Timed as an equal share of a longer annotation"].append(one)
    cautions = [f"{what} ({len(own)}): {listed(list(map(str, own)), _MOST_NAMED)}." for what, own in named.items()]
    return tuple(sorted(events, key=lambda event: (event.start_frame, event.end_frame))), cautions
