"""The places where hands go, in metres on the default body, in chest coordinates: (outward, up, forward)."""

from dataclasses import dataclass, replace

from models.simulation.curves import Box

_ELBOW_DOWN: Box = ((0.15, 0.4), (-0.5, -0.3), (-0.05, 0.2))
_ELBOW_ANYWHERE: Box = ((0.12, 0.65), (-0.45, -0.05), (0.05, 0.3))
_ELBOW_UP: Box = ((0.3, 0.7), (-0.2, 0.25), (0.0, 0.4))
_ELBOW_OUT: Box = ((0.35, 0.7), (-0.3, 0.05), (0.0, 0.25))
_ELBOW_AHEAD: Box = ((0.0, 0.3), (-0.35, 0.0), (0.2, 0.4))
_ELBOW_BACK: Box = ((0.2, 0.4), (-0.35, -0.2), (-0.3, -0.12))
_ELBOW_IN: Box = ((-0.05, 0.25), (-0.45, -0.15), (0.1, 0.25))
_ELBOW_FORWARD: Box = ((0.15, 0.35), (-0.45, -0.25), (0.0, 0.2))


@dataclass(frozen=True)
class HandTarget:
    box: Box
    elbow: Box = _ELBOW_DOWN
    on_head: bool = False  # Then the box is measured from the middle of the head, and moves with it.
    on_hips: bool = False  # Then the place stays with the pelvis when the chest leans or twists.
    fingers_m: tuple[float, float] = (0.0, 0.0)
    both_hands: float = 0.0
    rub_m: tuple[float, float] = (0.0, 0.0)
    rub_hertz: tuple[float, float] = (1.0, 4.0)
    rub_direction: tuple[float, float, float] | None = None


def _on_head(box: Box, elbow: Box, both_hands: float, rub_m: float) -> HandTarget:
    return HandTarget(box, elbow, on_head=True, fingers_m=(0.0, 0.08), both_hands=both_hands, rub_m=(0.0, rub_m))


_COLLAR = HandTarget(
    ((-0.06, 0.08), (0.02, 0.09), (0.08, 0.13)), _ELBOW_ANYWHERE, fingers_m=(0.02, 0.06), both_hands=0.04,
    rub_m=(0.02, 0.045), rub_hertz=(0.8, 2.2), rub_direction=(0.3, -0.2, 1),
)  # fmt: skip
_NECK = HandTarget(
    ((0.04, 0.08), (0.08, 0.15), (-0.03, 0.04)),
    _ELBOW_ANYWHERE,
    fingers_m=(0.0, 0.07),
    both_hands=0.05,
    rub_m=(0.0, 0.02),
)
_SCRATCH = HandTarget(
    ((-0.12, 0.1), (-0.37, -0.08), (0.09, 0.15)),
    fingers_m=(0.0, 0.06),
    both_hands=0.04,
    rub_m=(0.015, 0.05),
    rub_hertz=(1.5, 4.5),
)
_BRUSH = replace(_SCRATCH, rub_m=(0.04, 0.1), rub_hertz=(0.9, 3.0), rub_direction=(0.2, 1, 0.1))
_OTHER_ARM: Box = ((-0.22, -0.12), (-0.25, 0.05), (0.04, 0.13))
_OTHER_SHOULDER: Box = ((-0.24, -0.12), (0.0, 0.11), (0.04, 0.18))
_OWN_THIGH: Box = ((0.08, 0.2), (-0.6, -0.48), (0.07, 0.17))

TOUCHES = {
    "rub_eyes": (_on_head(((0.0, 0.07), (0.0, 0.08), (0.07, 0.16)), _ELBOW_ANYWHERE, 0.3, 0.02),),
    "touch_face": (
        _on_head(((-0.02, 0.04), (-0.13, -0.04), (0.08, 0.16)), _ELBOW_DOWN, 0.1, 0.015),
        _on_head(((-0.07, 0.09), (-0.11, -0.03), (0.05, 0.14)), _ELBOW_ANYWHERE, 0.4, 0.015),
        _on_head(((0.07, 0.13), (-0.11, -0.03), (0.0, 0.1)), _ELBOW_OUT, 0.1, 0.008),  # The cheek, the jaw or the ear.
    ),
    "touch_hair": (
        _on_head(((0.0, 0.15), (0.09, 0.22), (-0.06, 0.13)), _ELBOW_UP, 0.35, 0.035),
        # Both hands on top of the head: the tracked hands, which are nearer the wrists, stay well apart.
        replace(_on_head(((0.08, 0.18), (0.08, 0.2), (-0.04, 0.17)), _ELBOW_UP, 0.9, 0.015), fingers_m=(0, 0)),
        _on_head(((0.09, 0.15), (-0.03, 0.1), (-0.06, 0.06)), _ELBOW_UP, 0.3, 0.035),
        _on_head(((0.09, 0.14), (-0.04, 0.08), (-0.05, 0.04)), _ELBOW_ANYWHERE, 0.1, 0.035),
        _on_head(((0.0, 0.09), (-0.03, 0.1), (-0.14, -0.07)), _ELBOW_UP, 0.2, 0.03),
    ),
    "touch_neck": (
        _NECK,
        replace(_NECK, box=((-0.09, -0.04), (0.07, 0.13), (-0.02, 0.04)), elbow=_ELBOW_DOWN, both_hands=0.0),
        replace(_NECK, box=((0.0, 0.06), (0.08, 0.14), (-0.1, -0.05))),
    ),
    "touch_notch": (
        HandTarget(((-0.04, 0.02), (-0.04, 0.05), (0.05, 0.1)), fingers_m=(0.0, 0.07), rub_m=(0.0, 0.004)),
    ),
    "pull_collar": (_COLLAR,),
    "scratch_body": (
        _SCRATCH,
        _BRUSH,
        replace(_SCRATCH, box=_OTHER_ARM, both_hands=0.0),
        replace(_BRUSH, box=_OTHER_ARM, both_hands=0.0),
        replace(_BRUSH, box=_OTHER_SHOULDER, both_hands=0.0, rub_m=(0.015, 0.05), rub_direction=(1, 0, -0.7)),
        replace(
            _BRUSH, box=_OTHER_SHOULDER, elbow=_ELBOW_AHEAD, both_hands=0.0, rub_m=(0.015, 0.06), rub_direction=None
        ),
        replace(
            _BRUSH,
            box=((-0.18, 0.16), (-0.15, 0.06), (0.06, 0.16)),
            both_hands=0.0,
            rub_m=(0.025, 0.07),
            rub_direction=(1, 0.6, 0.2),
        ),
        replace(_SCRATCH, box=_OWN_THIGH, elbow=_ELBOW_BACK, rub_m=(0.025, 0.05)),
        replace(_BRUSH, box=_OWN_THIGH, elbow=_ELBOW_BACK, both_hands=0.1, rub_hertz=(1.3, 3.0)),
    ),
}

SEATED_SCRATCHES = (
    replace(_BRUSH, box=((-0.1, 0.18), (-0.45, -0.33), (0.12, 0.36)), rub_m=(0.03, 0.08), rub_direction=(0.3, 0, 1)),
    replace(_BRUSH, box=((-0.22, -0.08), (-0.32, -0.15), (0.1, 0.28)), both_hands=0.0, rub_direction=(0.4, -0.3, 1)),
)  # The lap, and the other forearm.

FOLDED = (
    HandTarget(((-0.2, -0.06), (-0.3, -0.14), (0.07, 0.19)), _ELBOW_FORWARD),
    HandTarget(((-0.18, -0.03), (-0.34, -0.16), (0.1, 0.24)), _ELBOW_FORWARD),
    HandTarget(((-0.2, -0.04), (-0.2, 0.02), (0.06, 0.22)), _ELBOW_FORWARD),
    # Crossed in front of the chest, with the elbows drawn in.
    HandTarget(((-0.22, -0.02), (-0.12, 0.12), (0.15, 0.3)), _ELBOW_IN),
    HandTarget(((-0.25, -0.04), (-0.18, 0.12), (0.22, 0.42)), _ELBOW_IN),
)
HOLDING = HandTarget(((-0.21, -0.14), (-0.36, -0.16), (0.03, 0.11)), _ELBOW_FORWARD, fingers_m=(0.0, 0.04))
BEHIND = HandTarget(((-0.03, 0.09), (-0.53, -0.33), (-0.2, -0.09)), ((0.25, 0.5), (-0.3, -0.2), (-0.3, -0.1)))
AKIMBO = HandTarget(
    ((0.12, 0.23), (-0.48, -0.31), (-0.08, 0.09)),
    ((0.36, 0.7), (-0.25, -0.1), (-0.36, 0.05)),
    on_hips=True,
    fingers_m=(0.0, 0.05),
)
CLASPED = HandTarget(((0.0, 0.045), (-0.52, -0.36), (0.1, 0.22)), ((0.25, 0.45), (-0.35, -0.25), (-0.15, 0.0)))
SEATED_CLASPED = HandTarget(((0.0, 0.045), (-0.42, -0.16), (0.2, 0.42)), ((0.25, 0.45), (-0.4, -0.25), (-0.05, 0.15)))
RUBBING = HandTarget(((0.0, 0.04), (-0.42, -0.13), (0.17, 0.33)), ((0.2, 0.45), (-0.4, -0.25), (-0.15, 0.05)))
UNDER_THE_CHIN = HandTarget(((0.0, 0.025), (-0.13, 0.05), (0.16, 0.28)), _ELBOW_DOWN)
LOOKED_AT = HandTarget(((-0.06, 0.02), (-0.34, -0.15), (0.2, 0.33)), _ELBOW_DOWN)

# Places where hands rest, and to which moving them is no gesture.
HANGING = HandTarget(((0.16, 0.27), (-0.6, -0.52), (-0.03, 0.13)), _ELBOW_BACK)
STANDING_RESTS = (
    HandTarget(((0.12, 0.18), (-0.55, -0.49), (0.04, 0.12)), _ELBOW_BACK),  # In the pockets.
    HandTarget(((0.13, 0.28), (-0.42, -0.25), (0.22, 0.33)), _ELBOW_BACK),  # Ready to talk.
)
SEATED_RESTS = (
    HandTarget(((0.1, 0.2), (-0.46, -0.36), (0.2, 0.36)), _ELBOW_BACK),  # On the thighs.
    HandTarget(((0.09, 0.32), (-0.32, -0.12), (0.26, 0.5)), _ELBOW_DOWN),  # On a desk.
    HandTarget(((0.22, 0.32), (-0.36, -0.24), (0.18, 0.32)), _ELBOW_BACK),  # On the arms of a chair.
)

# Places in the air, for talking hands and for movements that only look like self-touch.
TALKING = HandTarget(
    ((0.08, 0.42), (-0.4, -0.02), (0.24, 0.44)), both_hands=0.5, rub_m=(0.02, 0.08), rub_hertz=(0.7, 2.5)
)
WAVING = HandTarget(
    ((0.29, 0.5), (0.0, 0.45), (0.05, 0.35)),
    _ELBOW_ANYWHERE,
    both_hands=0.15,
    rub_m=(0.03, 0.1),
    rub_hertz=(1.2, 3.0),
    rub_direction=(1, 0, 0),
)
IN_THE_AIR = (
    TALKING,
    TALKING,
    WAVING,
    HandTarget(((-0.2, 0.5), (-0.25, 0.3), (0.42, 0.65)), both_hands=0.3, rub_m=(0.0, 0.02)),  # Pointing, reaching.
    HandTarget(((0.55, 0.8), (-0.3, 0.35), (-0.05, 0.25)), _ELBOW_BACK, both_hands=0.6, rub_m=(0.0, 0.03)),  # Arms out.
    HandTarget(((0.24, 0.5), (0.55, 0.7), (0.0, 0.25)), _ELBOW_UP, both_hands=0.6, rub_m=(0.0, 0.04)),  # Arms up.
    HandTarget(((-0.25, 0.5), (-0.2, 0.2), (0.3, 0.5)), _ELBOW_ANYWHERE, rub_m=(0.0, 0.05)),  # Sweeping across.
    HandTarget(
        ((0.03, 0.3), (0.55, 0.72), (-0.03, 0.25)), _ELBOW_UP, both_hands=0.2, rub_m=(0.0, 0.06)
    ),  # A raised hand.
    # Beckoning, or drawing in the air.
    HandTarget(((0.05, 0.35), (-0.1, 0.35), (0.33, 0.5)), both_hands=0.1, rub_m=(0.04, 0.13), rub_hertz=(0.6, 2.2)),
    HandTarget(
        ((-0.12, 0.1), (-0.38, -0.24), (0.22, 0.36)), _ELBOW_DOWN, rub_m=(0.0, 0.01)
    ),  # Poised before the belly.
    HandTarget(
        ((0.35, 0.6), (-0.5, -0.2), (-0.05, 0.35)), _ELBOW_BACK, both_hands=0.4, rub_m=(0.0, 0.03)
    ),  # Low and wide.
)
# A swipe turns round close to the body without touching it.
SWIPE = (
    HandTarget(((-0.22, 0.03), (-0.36, -0.02), (0.2, 0.38)), _ELBOW_ANYWHERE),
    HandTarget(((0.45, 0.75), (-0.3, 0.1), (0.05, 0.4)), _ELBOW_DOWN),
)
CLAPPING = HandTarget(
    ((0.09, 0.14), (-0.25, 0.0), (0.25, 0.38)),
    both_hands=1.0,
    rub_m=(0.06, 0.1),
    rub_hertz=(1.5, 3.5),
    rub_direction=(1, 0, 0),
)
PALMS_UP = HandTarget(
    ((0.25, 0.52), (-0.45, -0.05), (0.1, 0.35)), _ELBOW_BACK, both_hands=0.9, rub_m=(0.0, 0.04), rub_hertz=(0.5, 1.5)
)
