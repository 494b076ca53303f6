"""Choosing what to train and validate on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from models.people import fingerprint, last_tenth, person_of
from models.recognition.model import Model, Provenance
from models.simulation.dataset import TRAINING, VALIDATION, simulated_recordings, split_people
from models.simulation.real_motion import MotionLibrary, read_clips
from models.training.examples import Example, examples_of
from models.training.trainer import TrainingData
from recorder.data.classes import SMG_CLASSES, Classes
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording
from recorder.errors import InputError

_VALIDATION_SHARE = 0.2  # Of the reviewed time, when there is only one person.


@dataclass(frozen=True)
class Labelled:
    """A recording that has been read for training."""

    person: str
    fingerprint: str
    examples: list[Example]


def read_labelled(recording: Recording, labels: LabelSet, classes: Classes) -> Labelled:
    person = person_of(recording)
    return Labelled(person, fingerprint(recording), examples_of(person, recording.frames(), labels, classes))


def recorded_data(
    classes: Classes,
    training: Sequence[Labelled],
    validation: Sequence[Labelled],
    sources: Sequence[Path],
    base: Model | None,
) -> TrainingData:
    """With no `validation`, the last tenth of the people is held out, or the end of one person's time."""
    if not validation and len({item.person for item in training}) > 1:
        held_out = last_tenth(item.person for item in training)
        validation = [item for item in training if item.person in held_out]
        training = [item for item in training if item.person not in held_out]
    to_learn = [example for item in training for example in item.examples]
    to_check = [example for item in validation for example in item.examples]
    if not validation:
        to_learn, to_check = _split_in_time(to_learn)
    for examples, purpose in ((to_learn, "train"), (to_check, "validate")):
        if not any(example.trusts(start, stop) for example in examples for _, start, stop in example.gestures):
            raise InputError(f"There is no labelled gesture to {purpose} on. Label or review more, or use --validate.")

    inherited = base.card.trained_on if base else Provenance()
    provenance = Provenance(
        (*inherited.data, *(path.resolve().name for path in sources)),
        tuple(dict.fromkeys((*inherited.people, *(item.person for item in training)))),
        tuple(dict.fromkeys(item.person for item in validation)),
        (*inherited.fingerprints, *(item.fingerprint for item in training)),
        tuple(item.fingerprint for item in validation),
        base.hash if base else None,
    )
    return TrainingData(classes, to_learn, to_check, provenance)


def simulated_data(motion_folder: Path, hours: float, seed: int) -> TrainingData:
    libraries = {purpose: MotionLibrary(clips) for purpose, clips in split_people(read_clips(motion_folder)).items()}
    training, validation = (
        [
            example
            for person, frames, labels in simulated_recordings(libraries[purpose], purpose, seed, hours * share)
            for example in examples_of(person, [frames], labels, SMG_CLASSES)
        ]
        for purpose, share in ((TRAINING, 1.0), (VALIDATION, 0.06))
    )
    data = (f"{hours:g} h of simulated gestures on CMU and ReActIdle motion",)
    return TrainingData(
        SMG_CLASSES,
        training,
        validation,
        Provenance(data, tuple(libraries[TRAINING].people), tuple(libraries[VALIDATION].people)),
    )


def _split_in_time(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    budget = (1 - _VALIDATION_SHARE) * sum(example.trusted.sum() for example in examples)
    early, late = [], []
    for example in examples:
        is_early = np.cumsum(example.trusted) <= budget
        budget -= example.trusted.sum()
        early.append(replace(example, trusted=example.trusted & is_early))
        late.append(replace(example, trusted=example.trusted & ~is_early))
    return [e for e in early if e.trusted.any()], [e for e in late if e.trusted.any()]
