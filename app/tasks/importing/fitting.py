"""A label file's annotations as events of one recording. Whatever is left out or changed is named."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from app.tasks.batch import listed
from app.tasks.importing.choosing import (
    SKIPPED,
    Answers,
    QuestionError,
    chosen,
    class_of_each,
    full_name,
    labels_question,
    with_counts,
)
from app.tasks.importing.placing import file_clock, frames_of, in_one_unit
from decoder.events import Event
from recorder.data.annotations import Annotation, Exported, LabelFile, Unit
from recorder.data.classes import Classes
from recorder.data.clock import Clock, RegularClock, clock_of
from recorder.data.film import Alignment
from recorder.data.labels import in_time_order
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
    labels = class_of_each(annotations, file, classes, answers)
    unknown = [one for one, label in zip(annotations, labels, strict=True) if label is None]
    if unknown and not is_scored:
        raise QuestionError(labels_question(unknown, classes))
    labelled = [
        (one, full_name(one).lower() if label is None else label)
        for one, label in zip(annotations, labels, strict=True)
    ]
    if skipped := Counter(full_name(one) for one, label in labelled if label == SKIPPED):
        notes.append(f"Skipped, as asked: {with_counts(skipped)}.")
    wanted = [(one, label) for one, label in labelled if label != SKIPPED]
    for one, _ in wanted:
        _check(one, clock, is_scored)
    covered = _covered(answers, timing, clock, notes)
    events, cautions = _events(wanted, timing, clock, covered)
    if wanted and not events and not is_scored:
        raise InputError(f"None of it fits the recording's {clock.duration_s:.1f} s. {' '.join(cautions)}")
    mapping = {full_name(one): label for one, label in wanted}
    return Fitted(description, in_time_order(events), covered, mapping, file.exported, notes, cautions)


def _check(one: Annotation, clock: Clock, is_scored: bool) -> None:
    start, end = one.frames or one.seconds or (0, 0)
    if end < start:
        raise InputError(f"{one} ends before it starts.")
    if one.frames and (start < 1 or (is_scored and end > clock.last_number)):
        raise InputError(f"{one} is no stretch of the recording's frames, which count from 1 to {clock.last_number}.")


def _covered(answers: Answers, timing: Alignment, clock: Clock, notes: list[str]) -> tuple[FrameSpan, ...]:
    spans = answers.covers
    if not spans:
        start_s = timing.time_s(0.0)
        if clock.nearest_number(start_s) > 1:
            notes.append(f"Its clock starts {start_s:.1f} s into the recording, so the time before stays unreviewed.")
        spans = [(start_s, clock.duration_s)]
    firsts_and_lasts = (
        (max(clock.nearest_number(start_s), 1), clock.nearest_number(min(end_s, clock.duration_s)) - 1)
        for start_s, end_s in spans
    )
    covered = merged(((first, last) for first, last in firsts_and_lasts if first <= last), FRAMES)
    if not covered:
        raise InputError(f"It covers none of the recording's {clock.duration_s:.1f} s.")
    return covered


def _events(
    labelled: Sequence[tuple[Annotation, str]], timing: Alignment, clock: Clock, covered: Sequence[FrameSpan]
) -> tuple[list[Event], list[str]]:
    events: dict[Event, None] = {}
    named: defaultdict[str, list[str]] = defaultdict(list)
    for one, label in labelled:
        frames = frames_of(one, timing, clock)
        if frames is None:
            named["Left out, for having no time"].append(str(one))
            continue
        first, last = max(frames[0], 1), min(frames[1], clock.last_number)
        event = Event(label, first, last, clock.time_at(first), clock.time_at(last))
        if first > last:
            where = "before the recording's start" if last < 1 else "past the recording's end"
            named[f"Left out, as {where}"].append(str(one))
        elif not holds(covered, event.middle_frame):
            named["Left out, as outside the time that the file covers"].append(str(one))
        elif event in events:
            named["Left out, as the same event a second time"].append(str(one))
        else:
            events[event] = None
            changes = {
                "Cut short at the recording's start or end": (first, last) != frames,
                "Point events, kept as one frame each": one.is_point,
                "Timed as an equal share of a longer annotation": one.is_estimated,
            }
            for change in filter(changes.get, changes):
                named[change].append(str(one))
    return list(events), [f"{what} ({len(which)}): {listed(which, _MOST_NAMED)}." for what, which in named.items()]
