"""From a label file's own times to a recording's frames."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from app.tasks.importing.selection import Answers, Question, QuestionError, Topic
from recorder.data.annotations import MARKERS, Annotations, LabelFile, TimeBase, Unit
from recorder.data.clock import Clock
from recorder.data.details import Marker
from recorder.data.film import Alignment, Film
from recorder.errors import InputError

_ROUNDING_S = 0.002
_SAME_FRAME = 2  # How far a table's frames may be from its seconds, if one counts from 0 or includes its end.


def in_one_unit(annotations: Annotations, unit: Unit | None, clock: Clock) -> Annotations:
    """With either frames or seconds, where the file gave both or did not say."""
    frames, seconds, bare = annotations.frames, annotations.seconds, annotations.bare
    if bare is not None:
        if unit is None and len(bare):
            raise QuestionError(Question(Topic.UNIT, "Its times are whole numbers with no unit.", options=list(Unit)))
        if unit == Unit.FRAMES:
            return replace(annotations, frames=bare, bare=None)
        return replace(annotations, seconds=bare / (1000 if unit == Unit.MILLISECONDS else 1), bare=None)
    if frames is None or seconds is None:
        return annotations
    if unit is None and (abs(clock.nearest_numbers(seconds[:, 0]) - frames[:, 0]) > _SAME_FRAME).any():
        text = "Its frames and its seconds are not the same moments of this recording. Which are right?"
        raise QuestionError(Question(Topic.UNIT, text, options=[Unit.FRAMES, Unit.SECONDS]))
    return replace(annotations, seconds=None) if unit in (None, Unit.FRAMES) else replace(annotations, frames=None)


def file_clock(
    file: LabelFile,
    annotations: Annotations,
    film: Film | None,
    markers: Sequence[Marker],
    answers: Answers,
    notes: list[str],
) -> Alignment:
    """An alignment whose film time is the file's."""
    if answers.offset_s is not None:
        return Alignment.of_line(answers.offset_s, 1.0)
    if answers.times == TimeBase.RECORDING or (annotations and annotations.frames is not None):
        return Alignment()
    if file.exported and answers.times is None:
        return file.exported.clock or _by_markers(file, markers, notes)
    if film is None:
        if answers.times:
            raise InputError("The recording has no film, so its times can't be a film's. Link one, or give --offset.")
        if file.time_base == TimeBase.FILM:
            notes.append("No film is linked, so its times count from the recording's start. If not, give --offset.")
        return Alignment()
    others = sorted(name for name in annotations.film.counts() if name and _stem(name) != _stem(film.path.name))
    if answers.times is None and (others or (file.time_base is None and film.alignment != Alignment())):
        doubt = f"It was coded from {others[0]}" if others else "It doesn't say whose clock its times are on"
        text = f"{doubt}, and the recording's film is {film.path.name}."
        raise QuestionError(Question(Topic.TIMES, text, options=list(TimeBase)))
    if film.alignment == Alignment():
        notes.append(f"{film.path.name} has not been aligned, so it is taken to start with the recording.")
    else:
        notes.append(f"Its times are placed by the saved alignment of {film.path.name}.")
    if answers.times == TimeBase.EXPORT:
        return film.alignment.shifted(-max(film.alignment.lead_s, 0.0))
    offsets_s = annotations.film_offsets_s
    return film.alignment.shifted(-float(offsets_s[0]) if offsets_s is not None and len(offsets_s) else 0.0)


def frames_of(annotations: Annotations, timing: Alignment, clock: Clock) -> NDArray[np.int64]:
    """The nearest, which go on past either end of the recording. They mean nothing where there is no time."""
    if annotations.frames is not None:
        return annotations.frames
    assert annotations.seconds is not None
    frames = np.empty(annotations.seconds.shape, np.int64)
    order = np.argsort(annotations.seconds[:, 0])  # Times in order are found ten times as fast.
    for edge in (0, 1):
        frames[order, edge] = clock.nearest_numbers(timing.time_s(np.nan_to_num(annotations.seconds[order, edge])))
    return frames


def _stem(name: str) -> str:
    """A film that was converted for the other program keeps its clock."""
    return name.rsplit(".", 1)[0].casefold()


def _by_markers(file: LabelFile, markers: Sequence[Marker], notes: list[str]) -> Alignment:
    """Version 0.1.0 moved every time to suit a late film without saying so. It moved the markers too."""
    marked = file.annotations.take(file.annotations.tier.where(lambda tier: tier.startswith(MARKERS)))
    marked = marked.take(~marked.is_untimed)
    exported = [] if marked.seconds is None else list(zip(marked.text, marked.seconds[:, 0].tolist(), strict=True))
    if not exported and not markers:
        return Alignment()  # There was nothing to align a film by.

    def leads_s(text: str, file_s: float) -> list[float]:
        return [file_s - marker.time_s for marker in markers if marker.text.split() == text.split()]

    # A marker at 0 may have been cut short by the film's start.
    found = [leads_s(*one) for one in exported if one[1] > 0] or [leads_s(*one) for one in exported]
    found = list(filter(None, found))
    fitting = [
        lead_s
        for lead_s in (found[0] if found else ())
        if lead_s < _ROUNDING_S and all(any(abs(lead_s - other) < _ROUNDING_S for other in leads) for leads in found)
    ]
    if len(fitting) != 1:
        text = "Version 0.1.0 wrote it without saying when its film began, and its markers are not the session's."
        raise QuestionError(Question(Topic.OFFSET, text))
    if fitting[0] < -_ROUNDING_S:
        notes.append(f"By its markers, its film began {-fitting[0]:.3f} s into the recording.")
        return Alignment.of_line(fitting[0], 1.0)
    return Alignment()
