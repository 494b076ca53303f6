"""Labelled training examples, made from scenes."""

from collections.abc import Iterator

import numpy as np

from decoder.events import Event
from models.simulation.curves import FPS, Random, runs
from models.simulation.real_motion import Clip, MotionLibrary
from models.simulation.scenes import Scene, acted_scene, natural_scene
from models.simulation.sensor import Sensor, hide_legs, lose_frames, with_other_joint_centres
from recorder.data.classes import SMG_CLASSES
from recorder.data.frames import Frames, one_person_frames
from recorder.data.labels import LabelSet

# The first number of every seed says what it is for, so that no two uses ever share one.
TRAINING, VALIDATION, TESTING, DEMO = range(4)

# Short pauses, SMG's own, and long holds. Training gets mostly short ones, which teach more per frame.
_PAUSES_S = ((0.0, 3.0), (0.0, 20.0), (15.0, 30.0))
_BUSY, _NATURAL = (0.7, 0.15, 0.15), (0.0, 0.7, 0.3)


def simulated_recordings(
    library: MotionLibrary, purpose: int, seed: int, hours: float
) -> Iterator[tuple[str, Frames, LabelSet]]:
    """Each scene's person, frames and labels."""
    random = np.random.default_rng((purpose, seed))
    frames_left = hours * 3600 * FPS
    while frames_left > 0:
        is_at_desk = random.random() < 0.12
        if not is_at_desk and random.random() < 0.3:
            scene = natural_scene(random, library)
        else:
            seated = is_at_desk or random.random() < 0.08
            pauses_s = _PAUSES_S[random.choice(len(_PAUSES_S), p=_BUSY if purpose == TRAINING else _NATURAL)]
            scene = acted_scene(random, library, seated=seated, use_legs=not is_at_desk, pauses_s=pauses_s)
        frames_left -= len(scene.joints)
        yield scene.person, _filmed(random, scene, is_at_desk), labels_of(scene)


def labels_of(scene: Scene) -> LabelSet:
    events = tuple(Event(label, start + 1, stop, start / FPS, (stop - 1) / FPS) for label, start, stop in scene.acts)
    return LabelSet("simulated", SMG_CLASSES, events, reviewed=tuple((a + 1, b) for a, b in runs(scene.trusted)))


def _filmed(random: Random, scene: Scene, is_at_desk: bool) -> Frames:
    joints = Sensor.drawn(random).see(random, with_other_joint_centres(random, scene.joints))
    if is_at_desk:
        hide_legs(random, joints)
    lose_frames(random, joints)
    return one_person_frames(joints, FPS)


def split_people(clips: list[Clip]) -> dict[int, list[Clip]]:
    """Of every eight people in name order, one is for validation and one for testing."""
    people = sorted({clip.person for clip in clips})
    purposes = {person: {1: VALIDATION, 5: TESTING}.get(index % 8, TRAINING) for index, person in enumerate(people)}
    return {
        purpose: [clip for clip in clips if purposes[clip.person] == purpose]
        for purpose in (TRAINING, VALIDATION, TESTING)
    }
