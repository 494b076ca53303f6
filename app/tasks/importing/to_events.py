"""A label file's annotations as events of one recording. Whatever is left out or changed is named."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from app.tasks.batch import listed
from app.tasks.importing.selection import (
    SKIPPED,
    Answers,
    QuestionError,
    chosen,
    class_of_each,
    full_names,
    labels_question,
    with_counts,
)
from app.tasks.importing.time_alignment import file_clock, frames_of, in_one_unit
from decoder.categorical import Categorical, Mask, derived
from decoder.event_columns import EventColumns, time_order
from recorder.data.annotations import Annotations, Exported, LabelFile, Unit
from recorder.data.classes import Classes
from recorder.data.clock import Clock, RegularClock, clock_of
from recorder.data.film import Alignment
from recorder.data.recording import Recording
from recorder.data.spans import FRAMES, FrameSpan, merged, within
from recorder.errors import InputError
from recorder.files.paths import File
from recorder.formats.table import read_label_file

_MOST_NAMED = 30


@dataclass(frozen=True)
class Fitted:
    format: str
    events: EventColumns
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
    goes_by_frames = is_scored and answers.unit is None and (annotations.frames is not None or not annotations)
    needs_times = recording.has_frames and not goes_by_frames
    clock = clock_of(recording) if needs_times else RegularClock(details.fps, recording.frame_count())
    annotations = in_one_unit(annotations, Unit.FRAMES if goes_by_frames else answers.unit, clock)
    timing = file_clock(file, annotations, recording.film(), details.markers, answers, notes)
    names, known = full_names(annotations), class_of_each(annotations, file, classes, answers)
    if not is_scored and (unknown := names.take(known.where(lambda label: label is None)).counts()):
        raise QuestionError(labels_question(unknown, classes))
    pairs = derived(lambda name, label: (name, name.lower() if label is None else label), names, known)
    is_wanted = known.where(lambda label: label != SKIPPED)
    if skipped := names.take(~is_wanted).counts():
        notes.append(f"Skipped, as asked: {with_counts(skipped)}.")
    wanted, labels = annotations.take(is_wanted), derived(lambda pair: pair[1], pairs.take(is_wanted))
    _check(wanted, clock, is_scored)
    covered = _covered(answers, timing, clock, notes)
    events, cautions = _events(wanted, labels, timing, clock, covered)
    if wanted and not events and not is_scored:
        raise InputError(f"None of it fits the recording's {clock.duration_s:.1f} s. {' '.join(cautions)}")
    mapping = {name: label for name, label in pairs.values if label != SKIPPED}
    return Fitted(description, events, covered, mapping, file.exported, notes, cautions)


def _check(annotations: Annotations, clock: Clock, is_scored: bool) -> None:
    def refuse(is_wrong: Mask, problem: str) -> None:
        if is_wrong.any():
            raise InputError(f"{annotations.described(int(is_wrong.argmax()))} {problem}.")

    for spans in (annotations.frames, annotations.seconds):
        if spans is not None:
            refuse(spans[:, 1] < spans[:, 0], "ends before it starts")
    if (frames := annotations.frames) is not None:
        is_outside = (frames[:, 0] < 1) | (is_scored & (frames[:, 1] > clock.last_number))
        refuse(is_outside, f"is no stretch of the recording's frames, which count from 1 to {clock.last_number}")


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
    annotations: Annotations, labels: Categorical[str], timing: Alignment, clock: Clock, covered: Sequence[FrameSpan]
) -> tuple[EventColumns, list[str]]:
    """In time order, with a caution for each way in which some were left out or changed."""
    uncut = frames_of(annotations, timing, clock)
    frames = uncut.clip(1, clock.last_number).astype(np.int32)
    is_kept = np.ones(len(annotations), bool)
    named: dict[str, Mask] = {}

    def leave_out(why: str, are_wrong: Mask) -> None:
        named[f"Left out, {why}"] = is_kept & are_wrong
        is_kept[are_wrong] = False

    leave_out("for having no time", annotations.is_untimed)
    leave_out("as before the recording's start", uncut[:, 1] < 1)
    leave_out("as past the recording's end", uncut[:, 0] > clock.last_number)
    leave_out("as outside the time that the file covers", ~within(covered, (frames[:, 0] + frames[:, 1]) // 2))
    order = time_order(frames)
    leave_out("as the same event a second time", _repeats(labels, frames, order[is_kept[order]]))
    named["Cut short at the recording's start or end"] = is_kept & (frames != uncut).any(axis=1)
    named["Point events, kept as one frame each"] = is_kept & annotations.is_point
    if annotations.is_estimated is not None:
        named["Timed as an equal share of a longer annotation"] = is_kept & annotations.is_estimated
    order = order[is_kept[order]]
    frames = frames[order]
    return EventColumns(labels.take(order), frames, clock.times_at(frames)), _cautions(annotations, named)


def _repeats(labels: Categorical[str], frames: NDArray[np.int32], order: NDArray[np.int64]) -> Mask:
    """Those of the rows in `order`, which is by time, that are the same as an earlier one."""
    order = order[np.argsort(labels.codes[order], kind="stable")]
    is_same = np.diff(labels.codes[order]) == 0
    for edge in frames.T:
        is_same &= np.diff(edge[order]) == 0
    is_repeat = np.zeros(len(frames), bool)
    is_repeat[order[1:]] = is_same
    return is_repeat


def _cautions(annotations: Annotations, named: dict[str, Mask]) -> list[str]:
    """In the order of the file."""
    cautions = []
    for what in sorted((what for what in named if named[what].any()), key=lambda what: named[what].argmax()):
        rows = np.flatnonzero(named[what])
        which = [annotations.described(row) for row in rows[:_MOST_NAMED].tolist()]
        unnamed = [""] * (len(rows) - len(which))
        cautions.append(f"{what} ({len(rows)}): {listed(which + unnamed, _MOST_NAMED)}.")
    return cautions
