"""Simulated people, as examples to train on and as recordings to validate on."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from models.recognition.segmentation import segment_parts
from models.simulation.dataset import TRAINING, SimulatedRecording, simulated_recordings
from models.simulation.filming.dataset import filmed_recordings
from models.training.examples import Example, SegmentedRecording
from recorder.data.labels.classes import SMG_CLASSES, Classes
from recorder.data.sensor import Space
from recorder.tracking.track import track_of

_REHEARSED_HOURS = 0.5
SIMULATORS = {Space.METRIC_3D: simulated_recordings, Space.IMAGE_2D: filmed_recordings}


def segmented(simulated: SimulatedRecording) -> SegmentedRecording:
    return SegmentedRecording(
        simulated.scene.person, list(segment_parts([track_of(simulated.frames)])), simulated.labels
    )


def simulated_examples(recordings: Iterable[SimulatedRecording]) -> list[Example]:
    return [
        example
        for simulated in recordings
        for example in segmented(simulated).examples(SMG_CLASSES, simulated.scene.postures, simulated.scene.possible)
    ]


def unrehearsed_recordings(seed: int, space: Space) -> list[SegmentedRecording]:
    """Simulate people like those of the rehearsal with this seed, but others."""
    return list(map(segmented, SIMULATORS[space](None, TRAINING, seed + 1, _REHEARSED_HOURS)))


def rehearsal(classes: Classes, seed: int, space: Space = Space.METRIC_3D, *, with_gestures: bool) -> list[Example]:
    """Simulate examples of postures, and perhaps of those `classes` that are SMG's, without motion data."""
    index_of = {gesture.label: index for index, gesture in enumerate(classes)}
    examples = []
    for example in simulated_examples(SIMULATORS[space](None, TRAINING, seed, _REHEARSED_HOURS)):
        trusted, gestures = np.full(len(example.joints), with_gestures), []
        for index, start, stop in example.gestures:
            if (label := SMG_CLASSES[index].label) in index_of:
                gestures.append((index_of[label], start, stop))
            else:
                trusted[start:stop] = False
        examples.append(replace(example, gestures=tuple(gestures), trusted=trusted))
    return examples
