"""Pictures that show their own number as black and white stripes, the lowest bit on the left."""

import av
import numpy as np

from tests.support import all_frames

BITS = 10


def stripes(number, width):
    """Return the brightness of each column."""
    return np.where(number >> (np.arange(width) * BITS // width) & 1, 235, 16).astype(np.uint8)


def numbered_picture(number, width=160, height=90):
    planes = np.full((height * 3 // 2, width), 128, np.uint8)
    planes[:height] = stripes(number, width)
    return av.VideoFrame.from_ndarray(planes, "yuv420p")


def number_in(picture):
    row = np.frombuffer(picture.planes[0], np.uint8, picture.width)
    return sum(int(row[(2 * bit + 1) * picture.width // (2 * BITS)] > 128) << bit for bit in range(BITS))


def pictures_in(path):
    """Return the time and the number of each picture in a video."""
    with av.open(path) as container:
        return [(picture.time, number_in(picture)) for picture in container.decode(video=0)]


def numbers_in_step(session):
    """Return the number in the picture that the session's link puts at each frame, by the frame's number."""
    link, frames = session.extras.video(), all_frames(session)
    assert link.is_found
    shown = {}
    for video_s, number in pictures_in(link.path):
        misses_s = np.abs(frames["time_s"] - link.alignment.time_s(video_s))
        if misses_s.min() < 0.002:
            shown[int(frames["number"][misses_s.argmin()])] = number
    return shown
