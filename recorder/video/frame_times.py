"""The time of every frame of a video, found as cheaply as its format allows."""

import numpy as np
from numpy.typing import NDArray

from recorder.video.container import opened, video_stream
from recorder.video.reader import VideoFile

SAME_FRAME_S = 0.0005  # Many files keep their timestamps to the millisecond.
_STAMPED = ("mov", "matroska")  # These hold one frame in each packet, with its time. Others must be decoded.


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
