"""The names that recorders give to joints and to their columns."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from recorder.data.skeleton import Joint

V1_JOINT_COUNT = 20
SHOULDER_CENTRE = -1  # Kinect v1's. Which of V2's joints it stands for depends on the others.

_CENTRAL = {
    Joint.SPINE_BASE: "spinebase basespine hipcenter hipcentre centerhip hipscenter midhip hipmid pelvis hips waist",
    Joint.SPINE_MID: "spinemid midspine spinemiddle middlespine spine torso",
    Joint.SPINE_SHOULDER: "spineshoulder shoulderspine spinetop topspine",
    SHOULDER_CENTRE: "shouldercenter shouldercentre centershoulder shouldermid midshoulder",
    Joint.NECK: "neck",
    Joint.HEAD: "head",
}
_PAIRED = {name: name.lower() for name in ("SHOULDER", "ELBOW", "WRIST", "HAND", "HIP", "KNEE", "ANKLE", "FOOT")} | {
    "HAND_TIP": "handtip tiphand fingertip",
    "THUMB": "thumb handthumb",
}
_NAMES = {name: int(joint) for joint, names in _CENTRAL.items() for name in names.split()} | {
    spelling: int(Joint[f"{part}_{side.upper()}"])
    for part, names in _PAIRED.items()
    for name in names.split()
    for side in ("left", "right")
    for spelling in (name + side, side + name, name + side[0], side[0] + name)
}
_ANY_NAME = re.compile(f"(?=({'|'.join(sorted(_NAMES, key=len, reverse=True))}))")
_BODY_NUMBER = re.compile(r"^(?:body|skeleton|skel|person|player|user|[bp])[\W_]*(\d+)")
_NO_POSITION = re.compile(r"ori|rot|quat|euler|angle|colou?r|rgb|depth|flat|screen|pixel|image|proj|vel|speed|acc")
_POSITION = re.compile(r"pos|cam|world")
_STATE = re.compile(r"state|status|track|conf|infer|^[sct]$")


@dataclass(frozen=True)
class JointColumns:
    """Where one body's values lie in a row."""

    positions: dict[int, tuple[int, ...]]  # For each joint, the columns of x, y and z.
    states: dict[int, int]
    is_v1: bool = False


def letters(name: str) -> str:
    return re.sub(r"[^a-z]", "", name.casefold())


@lru_cache(maxsize=1024)
def joint_named(name: str) -> int | None:
    return _NAMES.get(re.sub("^(nuiskeletonposition|jointtype|joint)", "", letters(name)))


def shoulder_centre_among(joints: Sequence[int]) -> tuple[int, bool]:
    """Which joint the shoulder centre is, and whether that makes these a Kinect v1's."""
    is_v1 = SHOULDER_CENTRE in joints and not {Joint.NECK, Joint.SPINE_SHOULDER} & set(joints)
    return Joint.SPINE_SHOULDER if Joint.NECK in joints else Joint.NECK, is_v1


def bodies_named(header: Sequence[str]) -> list[JointColumns]:
    """Each body that has columns of its own. Most files have one."""
    bodies: defaultdict[str, list[tuple[int, int, str]]] = defaultdict(list)
    for column, name in enumerate(header):
        body = _BODY_NUMBER.match(name.casefold())
        text = letters(name[body.end() if body else 0 :].casefold().replace("2d", "flat"))
        if match := max(_ANY_NAME.finditer(text), key=lambda match: len(match[1]), default=None):
            bodies[body[1] if body else ""].append((column, _NAMES[match[1]], text.replace(match[1], "", 1)))
    return [columns for named in bodies.values() if (columns := position_columns(named)).positions]


def position_columns(named: Sequence[tuple[int, int, str]]) -> JointColumns:
    """From each column's place, its joint and the rest of its name.

    A recorder names all positions in one style, such as `pos*` for posx, posy and posz. So the style that covers the
    most joints is taken, and orientations, pixels or a forehead, which are in others, can't slip in.
    """
    styles: defaultdict[str, defaultdict[int, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    state_styles: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for column, joint, rest in named:
        if _STATE.search(rest):
            state_styles[rest].setdefault(joint, column)
        if not _NO_POSITION.search(rest):
            for axis in re.finditer("[xyzw]", rest):
                styles[f"{rest[: axis.start()]}*{rest[axis.end() :]}"][joint].setdefault(axis[0], column)

    def whole(style: str) -> dict[int, tuple[int, ...]]:
        return {j: (axes["x"], axes["y"], axes["z"]) for j, axes in styles[style].items() if set(axes) >= set("xyz")}

    def merit(style: str) -> tuple[int, ...]:
        is_quaternion = any("w" in axes for axes in styles[style].values())
        return len(whole(style)), not is_quaternion, bool(_POSITION.search(style)), -len(style)

    positions = whole(max(list(styles), key=merit, default=""))
    # The hands alone also have a state that says whether they are open.
    states = max((one for one in state_styles.values() if 2 * len(one) > len(positions)), key=len, default={})
    centre, is_v1 = shoulder_centre_among(list(positions))
    if SHOULDER_CENTRE in positions:
        positions.setdefault(centre, positions.pop(SHOULDER_CENTRE))
    if SHOULDER_CENTRE in states:
        states.setdefault(centre, states.pop(SHOULDER_CENTRE))
    return JointColumns(positions, {joint: states[joint] for joint in positions if joint in states}, is_v1)
