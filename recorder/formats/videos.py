"""Which of the videos among a user's files are recordings of their own."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from recorder.data.recording import Recording
from recorder.data.video_link import VIDEO_SUFFIXES, VideoSource
from recorder.errors import InputError
from recorder.files.hints import Hints
from recorder.files.paths import File
from recorder.video.container import recorded_session_id

log = logging.getLogger(__name__)

OpenVideo = Callable[[Path, Hints], Recording]  # Pose estimation lies above this package, so it is handed down.


def videos_among(files: Iterable[File]) -> list[File]:
    return [file for file in files if file.place.suffix.lower() in VIDEO_SUFFIXES]


def videos_that_count(
    path: Path, videos: Sequence[File], beside: Sequence[Recording], every: Sequence[Recording]
) -> list[Path]:
    """Return those of the videos at a path that belong to no other recording, and warn of the doubtful ones.

    `beside` are the other recordings at that path, and `every` those at all the paths that were named with it.
    """
    if not videos:
        return []
    owners = list(filter(_may_have_video, every))
    linked = {link.resolve() for link in map(_linked_video, owners) if link}
    archives = {one.name.casefold() for one in owners if not one.is_session}
    free = [one for one in videos if not (one.path.resolve() in linked or archives & _leading_words(one))]
    # One that smglive recorded is its session's, even if either has since been renamed.
    free = [one for one in free if one.path == path or not recorded_session_id(one.path)]
    if any(map(_may_have_video, beside)):
        if free:
            log.warning(
                "These videos are not counted, as they may be of the recordings beside them: %s. "
                "To count one, name it, or a folder that holds only videos.",
                ", ".join(map(str, free)),
            )
        return []
    if zipped := [str(one) for one in free if one.inside]:
        log.warning("A video can't be read inside a zip, so these are left out: %s.", ", ".join(zipped))
    if len(free) < len(videos):
        log.warning("At %s, a video that belongs to a session or an archive is not counted as a recording.", path)
    return [one.path for one in free if not one.inside]


def _may_have_video(recording: Recording) -> bool:
    """Return whether a video may belong to a recording. A video's own corrections belong to it instead."""
    with suppress(InputError):
        return VideoSource.of(recording.recording_id()) is None
    return True


def _linked_video(recording: Recording) -> Path | None:
    with suppress(InputError):  # One that can't be read fails where it is used.
        return link.path if (link := recording.extras.video()) else None
    return None


def _leading_words(video: File) -> set[str]:
    """Return the names that a video may be called after: P01_side_cam.mp4 gives p01, p01_side and p01_side_cam."""
    stem = video.place.stem.casefold()
    return {stem[: gap.start()] for gap in re.finditer(r"[-_. ]|$", stem)}
