"""The places that a camera tells apart: the parts of the face and neck, and the air just beside them."""

from dataclasses import replace

from models.simulation import places
from models.simulation.curves import Box
from models.simulation.filming.figure import EARS_BELOW_HEAD_M, TO_FINGERTIPS_M
from models.simulation.places import HandTarget

_TIPS, _ANY_PART = (0.85 * TO_FINGERTIPS_M, TO_FINGERTIPS_M), (0.0, TO_FINGERTIPS_M)
_ELBOW_LOW: Box = ((0.1, 0.5), (-0.5, -0.2), (0.0, 0.3))
_ELBOW_HIGH: Box = ((0.25, 0.7), (-0.3, 0.2), (0.05, 0.4))


def _by_ears(box: Box, elbow: Box = _ELBOW_LOW, both_hands: float = 0.15, rub_m: float = 0.012) -> HandTarget:
    """Return a place for the fingertips, measured from between the ears."""
    out, (low, high), forward = box
    box = (out, (low - EARS_BELOW_HEAD_M, high - EARS_BELOW_HEAD_M), forward)
    return HandTarget(box, elbow, on_head=True, fingers_m=_TIPS, both_hands=both_hands, rub_m=(0.0, rub_m))


_MOUTH = _by_ears(((-0.025, 0.035), (-0.105, -0.025), (0.075, 0.11)), both_hands=0.2)
_CHEEK = _by_ears(((0.03, 0.07), (-0.09, -0.025), (0.03, 0.085)), both_hands=0.3)
_THROAT = HandTarget(((-0.035, 0.035), (0.025, 0.06), (0.05, 0.07)), _ELBOW_LOW, fingers_m=_TIPS, rub_m=(0.0, 0.018))
_CHEST = HandTarget(
    ((-0.14, 0.06), (-0.24, -0.05), (0.09, 0.13)),
    _ELBOW_LOW,
    fingers_m=_ANY_PART,
    both_hands=0.04,
    rub_m=(0.015, 0.06),
    rub_hertz=(0.8, 3.0),
)

TOUCHES = places.TOUCHES | {
    "rub_eyes": (
        _by_ears(((0.0, 0.05), (0.008, 0.028), (0.075, 0.095)), both_hands=0.3, rub_m=0.01),
        _by_ears(((-0.02, 0.055), (0.025, 0.065), (0.07, 0.095)), _ELBOW_HIGH),
        _by_ears(((-0.02, 0.055), (0.015, 0.06), (0.07, 0.095))),
    ),
    "touch_face": (
        _MOUTH,
        _MOUTH,
        _CHEEK,
        replace(_CHEEK, rub_m=(0.01, 0.03), rub_hertz=(0.5, 2.0), rub_direction=(1, 0.5, -0.6)),  # Stroking.
        # The chin or the jaw rests in the hand.
        replace(_by_ears(((-0.01, 0.07), (-0.12, -0.085), (0.04, 0.1)), rub_m=0.003), fingers_m=(0.01, 0.06)),
        _by_ears(((0.065, 0.085), (-0.055, -0.015), (0.0, 0.04)), both_hands=0.05, rub_m=0.008),  # The earlobe.
    ),
    "touch_hair": (
        replace(
            _by_ears(((-0.02, 0.07), (0.095, 0.13), (-0.04, 0.07)), _ELBOW_HIGH, 0.2, 0.025), fingers_m=(0.03, 0.08)
        ),
        _by_ears(((0.065, 0.095), (0.04, 0.1), (-0.04, 0.04)), _ELBOW_HIGH, 0.2, 0.025),
        _by_ears(((0.08, 0.1), (0.01, 0.07), (-0.05, 0.02)), rub_m=0.025),
        _by_ears(((0.0, 0.07), (0.0, 0.1), (-0.11, -0.07)), _ELBOW_HIGH, 0.2, 0.025),
    ),
    "touch_neck": (
        _THROAT,
        replace(_THROAT, box=((0.045, 0.07), (0.035, 0.08), (-0.03, 0.03)), both_hands=0.05),
        replace(_THROAT, box=((-0.07, -0.04), (0.035, 0.075), (-0.03, 0.03))),
        replace(_THROAT, box=((0.0, 0.05), (0.05, 0.11), (-0.09, -0.05)), elbow=_ELBOW_HIGH),
    ),
    "touch_notch": (
        replace(_THROAT, box=((-0.03, 0.02), (-0.035, 0.015), (0.06, 0.09)), rub_m=(0.0, 0.005)),
        replace(_CHEST, box=((-0.06, 0.02), (-0.11, -0.03), (0.08, 0.11)), rub_m=(0.0, 0.005)),
    ),
    "pull_collar": (
        replace(places.TOUCHES["pull_collar"][0], box=((-0.07, 0.08), (-0.01, 0.04), (0.07, 0.12)), fingers_m=_TIPS),
    ),
    "scratch_body": (*places.TOUCHES["scratch_body"], *[_CHEST] * 4),
}

# Where a raised hand only looks as if it touched. Those by the head go by the fingertips, which come nearest.
_BESIDE_HEAD = _by_ears(((0.15, 0.3), (-0.12, 0.16), (0.02, 0.25)), _ELBOW_LOW, 0.12, 0.03)
_BESIDE_CHEST = HandTarget(
    ((0.14, 0.36), (-0.22, 0.1), (0.2, 0.38)), fingers_m=_ANY_PART, both_hands=0.25, rub_m=(0, 0.05), rub_hertz=(0.7, 3)
)
NEAR_MISSES = (
    _BESIDE_HEAD,
    replace(_BESIDE_HEAD, rub_m=(0.0, 0.006)),
    _by_ears(((0.085, 0.17), (-0.05, 0.09), (0.08, 0.22)), both_hands=0.05, rub_m=0.008),  # Just before the ear.
    _by_ears(((0.1, 0.17), (-0.08, 0.11), (0.06, 0.2)), both_hands=0.05),
    replace(_BESIDE_HEAD, elbow=_ELBOW_HIGH),
    _by_ears(((0.09, 0.26), (0.12, 0.26), (0.12, 0.3)), _ELBOW_HIGH, 0.05, 0.03),  # A greeting, above the brow.
    _by_ears(((0.06, 0.2), (-0.16, 0.1), (0.27, 0.42)), both_hands=0.1, rub_m=0.06),  # Before the face.
    # A wave or a salute, whose fingertips swing over the head's outline and don't stay.
    replace(
        _by_ears(((0.12, 0.2), (-0.03, 0.12), (0.1, 0.22)), both_hands=0.03),
        rub_m=(0.03, 0.07),
        rub_hertz=(0.4, 2.0),
        rub_direction=(1, 0, 0.3),
    ),
    places.WAVING,
    _BESIDE_CHEST,
    _BESIDE_CHEST,
    replace(places.TALKING, box=((-0.05, 0.25), (-0.34, -0.08), (0.3, 0.45))),  # Across the chest.
)
# Where hands go in lively talk. In a picture, most of these places lie over the trunk.
_BEFORE_TRUNK = replace(places.TALKING, box=((0.04, 0.26), (-0.42, -0.08), (0.24, 0.4)), rub_m=(0.005, 0.06))
TALK = (
    _BEFORE_TRUNK,
    _BEFORE_TRUNK,
    replace(_BEFORE_TRUNK, elbow=_ELBOW_LOW),
    _BESIDE_CHEST,
    places.TALKING,
    places.PALMS_UP,
    # Elbows out, as if akimbo, with the hands before the hips.
    HandTarget(((0.17, 0.32), (-0.5, -0.3), (0.14, 0.3)), places.AKIMBO.elbow, both_hands=0.9, rub_m=(0.015, 0.05)),
)
