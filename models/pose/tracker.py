"""Pictures in, a frame of landmarks for each out."""

import io
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np

from models.pose.crowd import Crowd
from models.pose.hands import follow_hands
from models.pose.image import Image
from models.pose.networks import PoseNetworks
from recorder.data.landmarks import MEASURED_FIELDS, BodyLandmark, Landmarks, empty_landmarks

ESTIMATOR_VERSION = 1  # Raise it whenever the same pictures would give other landmarks, or a checkpoint changes.
SHORTEST_STEP_S = 0.045  # Every second frame at 24 to 30 fps, so four or five in a touch of a third of a second.
_WRISTS = [BodyLandmark.LEFT_WRIST, BodyLandmark.RIGHT_WRIST]


@dataclass
class _State:
    crowd: Crowd = field(default_factory=Crowd)
    last: Landmarks = field(default_factory=lambda: empty_landmarks(0))  # The last estimated frame, once there is one.


class PoseTracker:
    """Follows the people in a video or before a camera.

    The networks run on pictures at least `step_s` apart. Landmarks for those between are interpolated, and so come
    out with the next estimate. The result depends only on the pictures and their times.

    With `only`, which may be changed between pictures, that tracking ID alone is given, which is quicker. Everybody
    is given while that person is out of view, so that the caller can choose again.
    """

    def __init__(
        self,
        networks: PoseNetworks,
        *,
        only: int | None = None,
        checkpoint: bytes | None = None,
        step_s: float = SHORTEST_STEP_S,
    ) -> None:
        self.only = only
        self._networks, self._step_s = networks, step_s
        self._state = msgspec.msgpack.decode(checkpoint, type=_State, dec_hook=_decoded) if checkpoint else _State()
        self._waiting: list[tuple[Image, float]] = []

    def push(self, image: Image, time_s: float) -> Landmarks:
        """Take the next picture, and return the frames that are now finished, which may be none. Times must rise."""
        last_s = self._state.last["time_s"][0] if len(self._state.last) else -np.inf
        if not time_s > (self._waiting[-1][1] if self._waiting else last_s):
            raise ValueError(f"A picture's time must be later than the last one's, and {time_s} s is not.")
        # Nothing is interpolated across a pause, so what waited before one is estimated itself.
        before_pause = self.finish() if time_s - last_s > 4 * self._step_s else empty_landmarks(0)
        self._waiting.append((image, time_s))
        return before_pause if time_s - last_s < self._step_s else _joined(before_pause, self.finish())

    def finish(self) -> Landmarks:
        """Return the frames of the pictures that still wait. Call it after the last picture."""
        if not self._waiting:
            return empty_landmarks(0)
        estimated = self._estimate(*self._waiting[-1])
        between = [_interpolated(self._state.last, estimated, time_s) for _, time_s in self._waiting[:-1]]
        self._state.last, self._waiting = estimated, []
        return _joined(*between, estimated)

    def necks(self) -> dict[int, tuple[float, float]]:
        """Return where everybody in view was last seen, by tracking ID, whether they are followed or not."""
        return {one.tracking_id: (one.body.neck.real, one.body.neck.imag) for one in self._state.crowd.in_view}

    def checkpoint(self) -> bytes:
        """Return what a new tracker needs to go on exactly, from the picture after the last frame returned."""
        return msgspec.msgpack.encode(self._state, enc_hook=_encoded)

    def _estimate(self, image: Image, time_s: float) -> Landmarks:
        block = empty_landmarks(1)
        frame = block[0]
        frame["time_s"] = time_s
        for slot, person in enumerate(self._state.crowd.update(self._networks, image, time_s, self.only)):
            person.hands = follow_hands(self._networks, image, time_s, person.body, person.hands)
            frame["tracking_ids"][slot] = person.tracking_id
            frame["body"][slot] = person.landmarks
            frame["visibility"][slot] = person.body.visibility
            for side, hand in enumerate(person.hands):
                if hand and hand.landmarks is not None:
                    frame["hands"][slot, side] = hand.landmarks
        return block


def _joined(*blocks: Landmarks) -> Landmarks:
    return np.concatenate(blocks, dtype=blocks[0].dtype)


def _interpolated(before: Landmarks, after: Landmarks, time_s: float) -> Landmarks:
    """Return the frame between two, with the people who are in both."""
    block = empty_landmarks(1)
    frame, first, second = block[0], before[0], after[0]
    frame["time_s"], frame["is_interpolated"] = time_s, True
    share = float((time_s - first["time_s"]) / (second["time_s"] - first["time_s"]))
    is_same = (first["tracking_ids"][:, None] == second["tracking_ids"]) & (second["tracking_ids"] > 0)
    earlier, later = np.nonzero(is_same)
    frame["tracking_ids"][: len(later)] = second["tracking_ids"][later]
    for name in MEASURED_FIELDS:
        frame[name][: len(later)] = (1 - share) * first[name][earlier] + share * second[name][later]
    # A hand that only one of the two has goes with its wrist, or a brief touch would lose a frame at each end.
    hands, wrists = frame["hands"][: len(later)], frame["body"][: len(later), _WRISTS]
    for source, slots in ((first, earlier), (second, later)):
        moved = (wrists - source["body"][slots][:, _WRISTS]) * (1, 1, 0)
        np.copyto(hands, source["hands"][slots] + moved[:, :, None], where=np.isnan(hands))
    return block


def _encoded(value: Any) -> Any:
    if isinstance(value, complex):
        return [float(value.real), float(value.imag)]
    if isinstance(value, np.generic):
        return value.item()
    np.save(file := io.BytesIO(), value, allow_pickle=False)
    return file.getvalue()


def _decoded(kind: type, value: Any) -> Any:
    return complex(*value) if kind is complex else np.load(io.BytesIO(value))
