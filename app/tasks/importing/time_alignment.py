"""Converting a label file's own times to a recording's frames."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.tasks.importing.questions import ImportChoices, Question, QuestionError, Topic
from recorder.data.clock import Clock
from recorder.data.details import Marker
from recorder.data.labels.annotations import MARKERS, Annotation, LabelFile, Media, TimeBase, Unit
from recorder.data.spans import FrameSpan, Span
from recorder.data.video_link import Alignment, VideoLink
from recorder.errors import InputError
from recorder.video.reader import VideoFile

_ROUNDING_S = 0.002
_SAME_FRAME = 2  # How far a table's frames may be from its seconds, if one counts from 0 or includes its end.


def in_one_unit(
    annotations: Sequence[Annotation],
    answers: ImportChoices,
    clock: Clock,
    video_file: VideoFile | None,
    *,
    prefers_frames: bool,
) -> Sequence[Annotation]:
    """Return the annotations with either the recording's frames or the file's seconds."""
    is_moved = answers.offset_s is not None or answers.times in (TimeBase.VIDEO, TimeBase.EXPORT)
    starts = np.array([(one.seconds[0], one.frames[0]) for one in annotations if one.seconds and one.frames], float)
    if len(starts) and answers.unit != Unit.FRAMES:
        if answers.unit or is_moved:
            return [replace(one, frames=None) for one in annotations]
        if not prefers_frames and (abs(clock.nearest_numbers(starts[:, 0]) - starts[:, 1]) > _SAME_FRAME).any():
            text = "Its frames and its seconds are not the same moments of this recording. Which are right?"
            raise QuestionError(Question(Topic.UNIT, text, options=[Unit.FRAMES, Unit.SECONDS]))
    if not any(one.frames for one in annotations):
        return annotations
    if not is_moved:
        if video_file and not len(starts) and answers.times is None:
            text = f"It doesn't say whether its frames are the recording's or those of {video_file.path.name}."
            raise QuestionError(Question(Topic.TIMES, text, options=[TimeBase.RECORDING, TimeBase.VIDEO]))
        return [replace(one, seconds=None) for one in annotations]
    if answers.times != TimeBase.VIDEO or answers.offset_s is not None:
        raise InputError(
            "Its times are frames, which take no --offset. If they are a video's, give --times video alone."
        )
    if video_file is None:
        raise InputError("Its times are a video's frames, so that video must be linked and readable, for its rate.")
    if (early := next((one for one in annotations if one.frames and one.frames[0] < 1), None)) is not None:
        raise InputError(f"{early} is no stretch of the video's frames, which count from 1.")
    spans_s = (
        video_file.first_picture_s + (np.array([one.frames for one in annotations], float) - (1, 0)) / video_file.fps
    )
    return [
        replace(one, seconds=(a, b), frames=None) for one, (a, b) in zip(annotations, spans_s.tolist(), strict=True)
    ]


def file_clock(
    file: LabelFile,
    media: Media,
    video: VideoLink | None,
    markers: Sequence[Marker],
    answers: ImportChoices,
    notes: list[str],
) -> Alignment:
    """Return an alignment whose video time is the label file's."""
    if answers.times == TimeBase.RECORDING or (answers.times is None and answers.offset_s is not None):
        return Alignment.of_line(answers.offset_s or 0.0, 1.0)
    if answers.times == TimeBase.EXPORT and answers.offset_s is not None:
        raise InputError("--times export leaves no room for --offset. Give one of them.")
    if file.exported and answers.times is None:
        return file.exported.clock or _by_markers(file, markers, notes)
    if video is None:
        if answers.times:
            raise InputError("The recording has no video, so its times can't be a video's. Link one, or give --offset.")
        if file.time_base == TimeBase.VIDEO:
            notes.append("No video is linked, so the one it was coded from is taken to start with the recording.")
        return Alignment.of_line(media.first_s or 0.0, 1.0)
    starts_s = [start_s for name, start_s in media.starts_s.items() if _stem(name) == _stem(video.path.name)]
    is_other = bool(media.starts_s) and not starts_s
    if answers.times is None and (is_other or (file.time_base is None and video.alignment != Alignment())):
        doubt = (
            f"It was coded from {', '.join(media.starts_s)}"
            if is_other
            else "It doesn't say whose clock its times are on"
        )
        text = f"{doubt}, and the recording's video is {video.path.name}."
        raise QuestionError(Question(Topic.TIMES, text, options=list(TimeBase)))
    if video.alignment == Alignment():
        notes.append(f"{video.path.name} has not been aligned, so it is taken to start with the recording.")
    else:
        notes.append(f"Its times are placed by the saved alignment of {video.path.name}.")
    if answers.times == TimeBase.EXPORT:
        return video.alignment.shifted(-max(video.alignment.lead_s, 0.0))
    possible_s = set(starts_s or media.starts_s.values() or [media.first_s])
    start_s = possible_s.pop() if len(possible_s) == 1 else None
    if (start_s := start_s if answers.offset_s is None else answers.offset_s) is None:
        text = (
            f"It doesn't say at which of its seconds {video.path.name} begins. That is 0, unless the coding had a time "
            "offset, or played another video before or beside this one."
        )
        raise QuestionError(Question(Topic.VIDEO_OFFSET, text))
    return video.alignment.shifted(start_s)


def seen_span(
    file: LabelFile,
    media: Media,
    timing: Alignment,
    video: VideoLink | None,
    video_file: VideoFile | None,
    answers: ImportChoices,
) -> Span:
    """Return the recording's seconds that the coder can have seen. They may go on past either of its ends."""
    start_s = timing.time_s(media.first_s or 0.0)
    length_s = media.length_s or np.inf
    is_from_video = answers.times != TimeBase.RECORDING and bool(answers.times or file.time_base == TimeBase.VIDEO)
    if not (video and is_from_video) or (file.exported and not media.starts_s):
        return start_s, start_s + length_s / timing.rate
    if media.length_s and media.first_s is not None and answers.offset_s is None:
        return start_s, start_s + length_s / timing.rate
    video_span_s = (
        video.alignment.time_s(0.0),
        video.alignment.time_s(video_file.duration_s if video_file else length_s),
    )
    return max(start_s, video_span_s[0]) if file.time_base else video_span_s[0], video_span_s[1]


def frames_of(
    annotations: Sequence[Annotation], timing: Alignment, clock: Clock, *, ends_early: bool
) -> list[FrameSpan | None]:
    """Return each annotation's first and last frames, which go on past the recording's ends, or None with no time.

    An end time is when the last frame ends or, in a file that `ends_early`, when it begins.
    """
    times_s = timing.time_s(np.array([one.seconds or (0, 0) for one in annotations], float).reshape(-1, 2))
    nearest = clock.nearest_numbers(times_s - (0, 0 if ends_early else 1 / clock.fps)).tolist()
    return [
        one.frames or (one.seconds and (first, max(first, last)))
        for one, (first, last) in zip(annotations, nearest, strict=True)
    ]


def _stem(name: str) -> str:
    """Return a video's name without its suffix, since one that was converted keeps its clock."""
    return name.rsplit(".", 1)[0].casefold()


def _by_markers(file: LabelFile, markers: Sequence[Marker], notes: list[str]) -> Alignment:
    """Return an export's clock by its markers. Version 0.1.0 moved every time to suit a late video, unannounced."""
    exported = [(one.text, one.seconds[0]) for one in file.annotations if one.tier.startswith(MARKERS) and one.seconds]
    if not exported and not markers:
        return Alignment()  # There was nothing to align a video by.

    def leads_s(text: str, file_s: float) -> list[float]:
        return [file_s - marker.time_s for marker in markers if marker.text.split() == text.split()]

    # A marker at 0 may have been cut short by the video's start.
    found = [leads_s(*one) for one in exported if one[1] > 0] or [leads_s(*one) for one in exported]
    found = list(filter(None, found))
    fitting = [
        lead_s
        for lead_s in (found[0] if found else ())
        if lead_s < _ROUNDING_S and all(any(abs(lead_s - other) < _ROUNDING_S for other in leads) for leads in found)
    ]
    if len(fitting) != 1:
        text = "Version 0.1.0 wrote it without saying when its video began, and its markers are not the session's."
        raise QuestionError(Question(Topic.OFFSET, text))
    if fitting[0] < -_ROUNDING_S:
        notes.append(f"By its markers, its video began {-fitting[0]:.3f} s into the recording.")
        return Alignment.of_line(fitting[0], 1.0)
    return Alignment()
