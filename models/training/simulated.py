"""Simulated people, as examples to train on and as recordings to validate on."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from models.recognition.cutting import cuts_of
from models.simulation.dataset import TRAINING, Filmed, simulated_recordings
from models.training.examples import CutRecording, Example
from recorder.data.classes import SMG_CLASSES

_REHEARSED_HOURS = 0.4


def cut(filmed: Filmed) -> CutRecording:
    return CutRecording(filmed.scene.person, list(cuts_of([filmed.frames])), filmed.labels)


def simulated_examples(recordings: Iterable[Filmed]) -> list[Example]:
    return [
        example
        for filmed in recordings
        for example in cut(filmed).examples(SMG_CLASSES, filmed.scene.postures, filmed.scene.possible)
    ]


def posture_rehearsal(class_count: int, seed: int) -> list[Example]:
    """Examples that teach postures and say nothing about any class. They need no motion data."""
    return [
        replace(
            example,
            gestures=(),
            trusted=np.zeros_like(example.trusted),
            possible=np.ones((len(example.joints), class_count + 1), bool),
        )
        for example in simulated_examples(simulated_recordings(None, TRAINING, seed, _REHEARSED_HOURS))
    ]
