"""From a label file's own times to a recording's frames."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.tasks.importing.selection import Answers, Question, QuestionError, Topic
from recorder.data.annotations import MARKERS, Annotation, LabelFile, TimeBase, Unit
from recorder.data.clock import Clock
from recorder.data.details import Marker
from recorder.data.film import Alignment, Film
from recorder.data.spans import FrameSpan
from recorder.errors import InputError

_ROUNDING_S = 0.002
_SAME_FRAME = 2  # How far a table's frames may be from its seconds, if one counts from 0 or includes its end.


def in_one_unit(annotations: Sequence[Annotation], unit: Unit | None, clock: Clock) -> Sequence[Annotation]:
    """Return the annotations with either frames or seconds, where the file gave both or did not say."""
    if any(one.bare for one in annotations):
        if unit is None:
            raise QuestionError(Question(Topic.UNIT, "Its times are whole numbers with no unit.", options=list(Unit)))
        if unit == Unit.FRAMES:
            return [replace(one, frames=one.bare) for one in annotations]
        per_s = 1000 if unit == Unit.MILLISECONDS else 1
        return [replace(one, seconds=(one.bare[0] / per_s, one.bare[1] / per_s)) for one in annotations if one.bare]
    starts = np.array([(one.seconds[0], one.frames[0]) for one in annotations if one.seconds and one.frames], float)
    if not len(starts):
        return annotations
    if unit is None and (abs(clock.nearest_numbers(starts[:, 0]) - starts[:, 1]) > _SAME_FRAME).any():
        text = "Its frames and its seconds are not the same moments of this recording. Which are right?"
        raise QuestionError(Question(Topic.UNIT, text, options=[Unit.FRAMES, Unit.SECONDS]))
    return [
        replace(one, seconds=None) if unit in (None, Unit.FRAMES) else replace(one, frames=None) for one in annotations
    ]


def file_clock(
    file: LabelFile,
    annotations: Sequence[Annotation],
    film: Film | None,
    markers: Sequence[Marker],
    answers: Answers,
    notes: list[str],
) -> Alignment:
    """An alignment whose film time is the file's."""
    if answers.offset_s is not None:
        return Alignment.of_line(answers.offset_s, 1.0)
    if answers.times == TimeBase.RECORDING or any(one.frames for one in annotations):
        return Alignment()
    if file.exported and answers.times is None:
        return file.exported.clock or _by_markers(file, markers, notes)
    if film is None:
        if answers.times:
            raise InputError("The recording has no film, so its times can't be a film's. Link one, or give --offset.")
        if file.time_base == TimeBase.FILM:
            notes.append("No film is linked, so its times count from the recording's start. If not, give --offset.")
        return Alignment()
    others = sorted(one.film for one in annotations if one.film and _stem(one.film) != _stem(film.path.name))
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
    return film.alignment.shifted(-annotations[0].film_offset_s if annotations else 0.0)


def frames_of(annotations: Sequence[Annotation], timing: Alignment, clock: Clock) -> list[FrameSpan | None]:
    """Return each annotation's nearest frames, which go on past the recording's ends, or None if it has no time."""
    seconds = np.array([one.seconds or (0, 0) for one in annotations], float)
    nearest = clock.nearest_numbers(timing.time_s(seconds)).tolist()
    return [
        one.frames or (one.seconds and (first, last)) for one, (first, last) in zip(annotations, nearest, strict=True)
    ]


def _stem(name: str) -> str:
    """A film that was converted for the other program keeps its clock."""
    return name.rsplit(".", 1)[0].casefold()


def _by_markers(file: LabelFile, markers: Sequence[Marker], notes: list[str]) -> Alignment:
    """Version 0.1.0 moved every time to suit a late film without saying so. It moved the markers too."""
    exported = [(one.text, one.seconds[0]) for one in file.annotations if one.tier.startswith(MARKERS) and one.seconds]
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
