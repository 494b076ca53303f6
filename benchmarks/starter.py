"""The starter model's scores on real people, on animations and on simulation it never saw."""

import csv
import re
import zipfile
from collections import defaultdict

import numpy as np

from decoder.scoring import score_by_label
from models.analysis import updates
from models.pipeline import Pipeline
from models.recognition.model import load_model
from models.simulation.body import Body
from models.simulation.curves import FPS
from models.simulation.dataset import TESTING, simulated_recordings, split_people
from models.simulation.real_motion import MotionLibrary, read_clips
from models.simulation.retargeting import read_motion
from models.simulation.scenes import Director, swaying_puppet
from models.simulation.sensor import Sensor
from recorder.data.classes import SMG_CLASSES, Group
from recorder.data.frames import one_person_frames
from recorder.formats.finding import find_recordings

HEAD, LEGS = ({c.label for c in SMG_CLASSES if c.group == group} for group in (Group.HAND_TO_HEAD, Group.LEGS))
FITTING = {
    "touch_face|touch_hair|scratch_head": HEAD,
    "dust": {"scratch_body"},
    "shrug": {"turtle_neck"},
    "move_leg|shake_leg": {"move_legs"},
}


def events_of(model, blocks):
    return [event for update in updates(Pipeline(model), blocks) for event in update.events]


def filmed(model, joints, sensor, seed=0):
    return events_of(model, [one_person_frames(sensor.see(np.random.default_rng(seed), joints), FPS)])


def self_touch(model, data):
    """Per group, the share of cases whose main upper-body micro-gesture is an accepted one, in two pieces at most."""
    archive = data / "self-touch.zip"
    events = {sample.name: events_of(model, sample.frames()) for sample in find_recordings([archive])}
    verdicts = defaultdict(list)
    for case in csv.DictReader(zipfile.Path(archive, "expected.csv").read_text().splitlines()):
        frames = set(range(int(case["start_frame"]), int(case["end_frame"]) + 1))
        upper_body = [event for event in events[case["sample"]] if event.label not in {*LEGS, "illustrative"}]
        shared = [(len(frames.intersection(range(e.start_frame, e.end_frame + 1))), e.label) for e in upper_body]
        pieces = sorted(piece for piece in shared if piece[0] >= 5)
        is_right = len(pieces) <= 2 and pieces[-1][1] in case["accepted"].split() if pieces else not case["accepted"]
        verdicts[case["group"]].append(is_right)
    return {group: round(float(np.mean(rights)), 3) for group, rights in sorted(verdicts.items())}


def standing_legs(model, data):
    """Leg gestures a minute among real people who stand in place."""
    samples = find_recordings([data / "self-touch.zip"])[3:]
    count = sum(event.label in LEGS for sample in samples for event in events_of(model, sample.frames()))
    return count / sum(sample.frame_count() / sample.details().fps / 60 for sample in samples)


def rocketbox(model, data):
    fits, idle_gestures, idle_minutes = {}, 0, 0.0
    for path in sorted((data / "motion" / "rocketbox").glob("*.npz")):
        accepted = next((labels for pattern, labels in FITTING.items() if re.search(pattern, path.stem)), None)
        is_idle = re.search("idle_neutral|idle_breathe", path.stem)
        if "_sit_" in path.stem or not (accepted or is_idle):
            continue
        joints = read_motion(path)
        found = [event.label for event in filmed(model, joints, Sensor(faults=0)) if event.label != "illustrative"]
        if is_idle:
            idle_gestures, idle_minutes = idle_gestures + len(found), idle_minutes + len(joints) / FPS / 60
        else:
            fits[path.stem] = bool(accepted.intersection(found)), found
    return {
        "fitting": sum(fit for fit, _ in fits.values()),
        "clips": len(fits),
        "leg_clips_fitting": sum(fit for name, (fit, _) in fits.items() if "_leg" in name),
        "idle_micro_gestures_per_min": idle_gestures / idle_minutes,
        "misses": {name: found for name, (fit, found) in fits.items() if not fit},
    }


def held_fold(model, faults, trials=40):
    """The share of simulated people for whom folding the arms for a minute is that one event."""
    right = 0
    for seed in range(trials):
        random = np.random.default_rng((TESTING, seed))
        puppet = swaying_puppet(random, Body.drawn(random), round(65 * FPS))
        Director(puppet).perform("fold_arms", round(3 * FPS), round(1.2 * FPS))
        right += [event.label for event in filmed(model, puppet.joints(), Sensor(faults=faults), seed)] == ["fold_arms"]
    return right / trials


def unseen_simulation(model, data, hours=4):
    library = MotionLibrary(split_people(read_clips(data / "motion"))[TESTING])
    pairs = [
        (list(filter(labels.is_reviewed, events_of(model, [frames]))), labels.events)
        for _, frames, labels in simulated_recordings(library, TESTING, 0, hours)
    ]
    return {label: round(score.f1, 3) for label, score in sorted(score_by_label(pairs).items())}


def measure(data):
    if data is None:
        return {"starter": "skipped: set SMGLIVE_DATA"}
    model = load_model()
    return {
        "model_hash": model.hash,
        "self_touch": self_touch(model, data),
        "standing_leg_gestures_per_min": standing_legs(model, data),
        "rocketbox": rocketbox(model, data),
        "held_fold_is_one_event": {"clean_sensor": held_fold(model, 0), "faulty_sensor": held_fold(model, 1)},
        "simulated_f1": unseen_simulation(model, data),
    }
