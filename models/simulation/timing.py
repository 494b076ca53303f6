"""The order, durations and pauses of gestures, as counted in SMG's labels."""

import numpy as np

from models.simulation.curves import FPS, Random
from recorder.formats.skeletons.smg import SMG_FPS

# Subjects 1 to 35. Per class: median frames, the SD of their logarithm, and how often each class came next.
_SMG = {
    "turtle_neck": (39, 0.41, (11, 0, 2, 0, 5, 0, 1, 4, 0, 0, 0, 1, 0, 2, 0, 0, 17)),
    "rub_eyes": (62, 0.51, (0, 5, 15, 0, 0, 0, 3, 10, 0, 0, 0, 9, 1, 1, 0, 2, 2)),
    "fold_arms": (29, 0.52, (3, 14, 2, 0, 51, 0, 8, 4, 0, 0, 1, 19, 4, 4, 3, 0, 65)),
    "touch_notch": (42, 0.74, (0, 0, 0, 1, 3, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 3)),
    "move_legs": (46, 0.50, (4, 4, 14, 1, 791, 4, 7, 22, 4, 9, 4, 49, 13, 13, 3, 9, 145)),
    "touch_neck": (71, 0.56, (0, 1, 3, 0, 2, 4, 2, 2, 0, 0, 0, 4, 0, 0, 2, 0, 3)),
    "arms_behind": (17, 0.51, (1, 0, 11, 0, 34, 1, 4, 7, 0, 5, 2, 14, 7, 2, 0, 0, 30)),
    "rub_hands": (38, 0.70, (11, 8, 8, 0, 50, 1, 11, 29, 3, 0, 3, 17, 6, 4, 1, 4, 92)),
    "arms_akimbo": (32, 0.52, (0, 2, 0, 0, 21, 0, 0, 2, 1, 0, 0, 2, 3, 1, 1, 0, 10)),
    "cross_legs": (41, 0.50, (0, 0, 2, 0, 4, 0, 0, 1, 0, 1, 0, 1, 3, 0, 0, 0, 4)),
    "scratch_body": (48, 0.50, (0, 0, 1, 1, 3, 0, 1, 2, 1, 0, 1, 1, 0, 1, 0, 0, 4)),
    "touch_face": (56, 0.57, (0, 6, 32, 1, 20, 8, 19, 30, 5, 0, 0, 21, 4, 4, 0, 0, 36)),
    "touch_hair": (64, 0.54, (0, 0, 4, 0, 8, 2, 12, 9, 3, 0, 1, 5, 6, 2, 0, 0, 8)),
    "hold_arms": (46, 0.63, (1, 0, 4, 0, 8, 1, 2, 9, 1, 0, 1, 6, 2, 17, 0, 0, 10)),
    "pull_collar": (60, 0.34, (0, 1, 2, 0, 2, 0, 2, 1, 1, 0, 0, 2, 0, 0, 0, 0, 0)),
    "handle_object": (67, 0.62, (2, 1, 2, 0, 5, 0, 2, 4, 0, 0, 0, 0, 1, 0, 0, 2, 2)),
    "illustrative": (48, 0.67, (9, 4, 80, 5, 90, 1, 47, 114, 24, 1, 3, 37, 7, 13, 0, 4, 437)),
}
_LABELS = list(_SMG)
_FOLLOWERS = np.array([followers for _, _, followers in _SMG.values()], float)
_SHARES = _FOLLOWERS.sum(axis=0) / _FOLLOWERS.sum()
_GAP_QUANTILES = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.98)
_GAP_FRAMES = (0, 0, 3, 6, 13, 30, 67, 128, 262, 573, 1824)
# SMG has a hundred leg movements for each collar pull. Dividing each class's weight by its share,
# to this power, leaves about three and keeps SMG's order.
_EVENING_OUT = 0.72
_PRIOR_GESTURES = 100
# These come in the most forms, or are the hardest to see, and get more examples.
_OVERSAMPLING = {
    "arms_akimbo": 2.4,
    "illustrative": 1.5,
    "scratch_body": 1.6,
    "turtle_neck": 1.4,
    "pull_collar": 1.3,
    "touch_notch": 1.3,
}


def class_shares() -> dict[str, float]:
    return dict(zip(_LABELS, _SHARES.tolist(), strict=True))


def next_label(random: Random, previous: str | None) -> str:
    counts = _PRIOR_GESTURES * _SHARES + (_FOLLOWERS[_LABELS.index(previous)] if previous else 0)
    weights = counts / _SHARES**_EVENING_OUT * [_OVERSAMPLING.get(label, 1) for label in _LABELS]
    return _LABELS[random.choice(len(_LABELS), p=weights / weights.sum())]


def duration_frames(random: Random, label: str, shortest_s: float, longest_s: float) -> int:
    median, spread, _ = _SMG[label]
    return round(min(max(median * random.lognormal(0, spread) / SMG_FPS, shortest_s), longest_s) * FPS)


def pause_frames(random: Random, shortest_s: float, longest_s: float) -> int:
    frames = float(np.interp(random.random(), _GAP_QUANTILES, _GAP_FRAMES))
    return round(min(max(frames / SMG_FPS, shortest_s), longest_s) * FPS)
