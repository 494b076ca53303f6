"""What pose estimation must know of a video beforehand: that it can be read, and the time of every frame."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recorder.errors import InputError
from recorder.files.limits import MAX_PICTURE_PIXELS
from recorder.video.container import opened, video_stream
from recorder.video.reader import VideoFile

SAME_FRAME_S = 0.0005  # Many files keep their timestamps to the millisecond.
_STAMPED = ("mov", "matroska")  # These hold one frame in each packet, with its time. Others must be decoded.


def probe_for_estimation(path: Path) -> VideoFile:
    """Return a video's description. One whose pictures are too large is refused before any is decoded."""
    if path.is_file() and not path.stat().st_size:
        raise InputError(f"{path} is empty. Copy it again from where it was recorded.")
    with opened(path) as container:
        stream = video_stream(container, path)
        if stream.width * stream.height > MAX_PICTURE_PIXELS:
            raise InputError(
                f"{path} is {stream.width} × {stream.height}, past the limit of {MAX_PICTURE_PIXELS >> 20} "
                f"megapixels. Make a smaller copy, as with: ffmpeg -i IN{path.suffix} -vf scale=1920:-2 OUT.mp4"
            )
    return VideoFile.probe(path)


def frame_times_s(video: VideoFile) -> NDArray[np.float64]:
    """Return when each frame starts, in order, on a player's clock."""
    with opened(video.path) as container:
        if container.format.name.startswith(_STAMPED):
            stream = video_stream(container, video.path)
            ticks = [packet.pts for packet in container.demux(stream) if packet.pts is not None and packet.size]
            times_s = np.unique(ticks) * float(stream.time_base or 1) - video.origin_s
        else:
            times_s = np.array([frame.start_s for frame in video.frames(container, 0)])
    # A video that was trimmed without encoding it again still holds frames from before its start.
    return np.asarray(times_s[times_s > video.first_picture_s - SAME_FRAME_S].clip(0), np.float64)
