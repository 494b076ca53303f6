"""Adding each of the teaching set's gestures alone to the starter, with the other eleven as rest.

`python -m benchmarks.teaching` leaves the scored people alone: it leaves out one teacher for each gesture instead.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from rich.pretty import pprint

from models.recognition.model import load_model
from models.training.recipes import ADDING_CLASSES
from models.training.splits import read_labelled, recorded_data
from models.training.trainer import train_model
from models.training.tuning import validation_score
from recorder.data.labels.classes import all_classes
from recorder.formats.discovery import find_recordings


def read(archive):
    return [read_labelled(recording, recording.ground_truth()) for recording in find_recordings([archive])]


def labelled_with(gesture, recordings):
    def only(labels):
        return replace(labels, classes=(gesture,), events=tuple(e for e in labels.events if e.label == gesture.label))

    return [replace(recording, labels=only(recording.labels)) for recording in recordings]


def added_f1(base, gesture, teachers, scored):
    """Train as `smglive train --from starter --add-classes` does, and return the F1 on the scored people."""
    data = recorded_data(all_classes([base.classes, (gesture,)]), labelled_with(gesture, teachers), [], [], base)
    with TemporaryDirectory() as folder:
        train_model(replace(data, adds_classes=True), ADDING_CLASSES, Path(folder), lambda *_: None, base)
        score = validation_score(load_model(Path(folder)), labelled_with(gesture, scored))
    print(gesture.label, score, file=sys.stderr)
    return round(score.f1, 3)


def summary(f1s):
    return {"added_f1": f1s, "mean_added_f1": round(mean(f1s.values()), 3)}


def measure(data):
    if not data:
        return {"teaching": "skipped: set SMGLIVE_DATA"}
    base, teachers, scored = load_model(), read(data / "teach-show.zip"), read(data / "teach-check.zip")
    return summary({gesture.label: added_f1(base, gesture, teachers, scored) for gesture in teachers[0].labels.classes})


def on_teachers_left_out(data):
    base, teachers = load_model(), read(data / "teach-show.zip")
    f1s = {}
    for index, gesture in enumerate(teachers[0].labels.classes):
        left_out = teachers[index % len(teachers)]
        f1s[gesture.label] = added_f1(base, gesture, [one for one in teachers if one is not left_out], [left_out])
    return summary(f1s)


if __name__ == "__main__":
    pprint(on_teachers_left_out(Path(os.environ["SMGLIVE_DATA"])))
