"""MediaPipe Holistic on videos, with its default settings. It runs in an environment of its own, without smglive.

    python holistic.py OUT VIDEO...

Each video's landmarks, in pixels, and the processor-seconds that they took go to OUT/NAME.npz.
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np
from mediapipe.python.solutions.holistic import Holistic


def pixels(found, count, picture):
    if found is None:
        return np.full((count, 2), np.nan)
    return np.array([(point.x, point.y) for point in found.landmark]) * picture.shape[1::-1]


def estimate(video):
    bodies, hands = [], []
    with Holistic() as holistic:
        holistic.process(np.zeros((64, 64, 3), np.uint8))  # It loads its models now, which is not timed.
        started = time.process_time()
        reader = cv2.VideoCapture(str(video))
        while (picture := reader.read()[1]) is not None:
            found = holistic.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
            bodies.append(pixels(found.pose_landmarks, 33, picture))
            hands.append([pixels(one, 21, picture) for one in (found.left_hand_landmarks, found.right_hand_landmarks)])
        return {"body": bodies, "hands": hands, "processor_s": time.process_time() - started}


if __name__ == "__main__":
    cv2.setNumThreads(1)
    for video in map(Path, sys.argv[2:]):
        np.savez(Path(sys.argv[1]) / f"{video.stem}.npz", **estimate(video))
