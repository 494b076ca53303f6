"""Turning a segment's poses, in pieces of any length, into the network's features in whole chunks."""

import numpy as np
from numpy.typing import NDArray

from models.recognition.features import CONTEXT_FRAMES, FEATURE_COUNT, padded, unsettled
from models.recognition.network import CHUNK_FRAMES, DELAY_FRAMES
from models.recognition.picture_features import features_of
from models.recognition.segmentation import Poses

Features = NDArray[np.float32]


class FeatureStream:
    """Computes one segment's features, which start afresh after a dropout."""

    def __init__(self) -> None:
        self._poses: list[NDArray[np.float32]] = []  # Those that have no features yet, after their context.
        self._features = np.empty((0, FEATURE_COUNT), np.float32)  # Those that have not been given out.
        self._settled = unsettled()
        self._owed = 0  # Frames that have come in, and not gone out.

    def push(self, poses: Poses) -> Features:
        if poses.is_fresh:
            self._describe(still_frames=CONTEXT_FRAMES)
            self._poses = [padded(poses.joints[:1], CONTEXT_FRAMES - 1, 0)]
            self._settled = unsettled(poses.joints.shape[1])
        self._poses.append(poses.joints)
        self._owed += len(poses.joints)
        ready = max(self._owed - CONTEXT_FRAMES, 0) // CHUNK_FRAMES * CHUNK_FRAMES
        if ready:
            self._describe()
        features, self._features = self._features[:ready], self._features[ready:]
        self._owed -= ready
        return features

    def peek(self) -> Features:
        """Return the features that are known, but fill no chunk yet."""
        self._describe()
        return self._features

    def finish(self) -> Features:
        """Return the remaining features, and enough after them for the network to answer for every frame."""
        self._describe(still_frames=CONTEXT_FRAMES + DELAY_FRAMES + -self._owed % CHUNK_FRAMES)
        return self._features

    def _describe(self, still_frames: int = 0) -> None:
        """Turn the waiting poses into features, as if the person then held still for `still_frames`."""
        if self._poses:
            poses = np.concatenate(self._poses)
            poses = padded(poses, 0, still_frames) if still_frames else poses
            described = max(len(poses) - 2 * CONTEXT_FRAMES, 0)
            if described:
                self._features = np.concatenate([self._features, features_of(poses, self._settled)])
            self._poses = [poses[described:]]
