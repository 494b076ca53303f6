"""Opening a video's file safely, and reading what its packets say without decoding them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import av
from av.container import InputContainer

from recorder.errors import InputError

SESSION_TAG = "SMGLIVE_SESSION_ID"
# FFmpeg goes by a file's contents, and some of its formats are lists of other files or addresses to fetch.
_SELF_CONTAINED = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf", "protocol_whitelist": "none"}
# Cameras write their tags in any encoding. PyAV 19, which needs Python 3.12, bears with that unasked.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
_CURE = "smglive plays MP4, MOV, MKV, WebM, AVI, MTS, MPG and WMV, but no playlist."
_JOINABLE = ("mpegts", "mpeg")  # Files of these formats still open when one is appended to another.
_PLACES_CHECKED = 128
_SLACK_S = 0.5  # After a seek, FFmpeg may have to guess a time.


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    """Open a video. FFmpeg is handed the open file, never its name, and may open nothing itself."""
    try:
        if not path.is_file():
            raise InputError(f"The video {path} is not there.")
        with path.open("rb") as file, _container_in(file, path) as container:
            yield container
    except av.FFmpegError as error:
        raise InputError(f"{path} can't be read as a video. {_CURE}") from error
    except OSError as error:
        raise InputError(f"The video {path} can't be read: {error.strerror or error}.") from error


def recorded_session_id(path: Path) -> str:
    """Return the ID of the session that smglive recorded this video with, or nothing for any other file."""
    with suppress(InputError), opened(path) as container:
        return container.metadata.get(SESSION_TAG, "")
    return ""


def video_stream(container: InputContainer, path: Path) -> av.VideoStream:
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
        raise InputError(f"{path} has no picture that can be read.")
    if not stream.codec_context.is_open:
        stream.thread_type = "AUTO"
    return stream


def seek(container: InputContainer, timestamp_s: float) -> None:
    """Go to a key frame near a timestamp, which may lie before the start."""
    earliest_s = 0.0 if container.format.name == "avi" else -math.inf  # An AVI refuses to seek before its start.
    container.seek(round(max(timestamp_s, earliest_s) * av.time_base))


def end_timestamp_s(container: InputContainer, stream: av.VideoStream) -> float:
    """Return the timestamp at which the pictures end. A file that doesn't state it is read to its end."""
    tick_s = float(stream.time_base or 1)
    if stream.duration:
        return ((stream.start_time or 0) + stream.duration) * tick_s
    if container.duration:
        return container.duration / av.time_base
    ends = (packet.pts + (packet.duration or 0) for packet in container.demux(stream) if packet.pts is not None)
    return max(ends, default=0) * tick_s


def require_one_clip(container: InputContainer, stream: av.VideoStream, path: Path) -> None:
    """Refuse clips that were joined byte by byte: their timestamps repeat, so a seek could land in either."""
    if container.format.name not in _JOINABLE:
        return
    tick_s, end_s = float(stream.time_base or 1), end_timestamp_s(container, stream)
    times_s: list[float] = []
    for place in range(_PLACES_CHECKED):
        container.seek(path.stat().st_size * place // _PLACES_CHECKED, unsupported_byte_offset=True)
        # By the time of decoding, as a picture after a stall is stored well before it is shown.
        times_s += islice((packet.dts * tick_s for packet in container.demux(stream) if packet.dts is not None), 1)
    if any(later_s < time_s - _SLACK_S for time_s, later_s in zip(times_s, [*times_s[1:], end_s], strict=False)):
        raise InputError(
            f"{path} is several clips joined together, and its clock starts again at a join. "
            f"Convert it first, as with: ffmpeg -i IN{path.suffix} -c copy OUT.mp4"
        )


def _container_in(file: BinaryIO, path: Path) -> InputContainer:
    try:
        container: InputContainer = av.open(file, "r", container_options=_SELF_CONTAINED, **_ANY_TAGS)
    except av.FFmpegError as error:
        file.seek(4)
        if file.read(4) != b"ftyp":  # The mark of an MP4 or a MOV.
            raise
        raise InputError(
            f"{path} can't be played: its recording was cut off before its index was written, or this copy is "
            "incomplete. Copy it from the camera again, or let the camera repair it."
        ) from error
    return container
