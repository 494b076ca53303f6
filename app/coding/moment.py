"""What an open recording shows at one moment."""

from app.coding.review import Review
from recorder.data.frames import NOBODY, Frames

_NO_DATA_S = 0.5


def frame_at(review: Review, time_s: float) -> tuple[Frames, str]:
    """A block of that one frame or of none, and why there is no skeleton, if there is none."""
    frame = review.frame(review.frames.clock.number_at(time_s))
    if not len(frame) or time_s - frame["time_s"][0] > _NO_DATA_S:
        return frame[:0], "Reading…" if review.activity else "No frames here"
    return frame, "Nobody in view" if frame["followed"][0] == NOBODY and not frame["tracking_ids"].any() else ""
