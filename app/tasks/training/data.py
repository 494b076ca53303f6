"""Reading labelled recordings to learn from."""

from dataclasses import replace
from pathlib import Path

from app.tasks.batch import Batch
from app.tasks.labelled_recordings import Labelled
from models.recognition.model import Model
from models.training.splits import read_labelled, recorded_data
from models.training.trainer import TrainingData
from recorder.data.labels.classes import all_classes
from recorder.data.recording import Recording
from recorder.errors import InputError


def training_data(
    training: Labelled,
    validation: Labelled | None,
    sources: list[Path],
    batch: Batch,
    base: Model | None = None,
    *,
    add_classes: bool = False,
) -> TrainingData:
    """Read the recordings to train and validate on. With no `validation`, a part of `training` serves."""
    _require_one_space([recording for recording, _ in (*training, *(validation or ()))], base)
    kept = [base.classes] if base and add_classes else []
    classes = all_classes([*kept, *(labels.classes for _, labels in (*training, *(validation or ())))])
    to_learn = batch.map("Reading", lambda pair: read_labelled(*pair), training)
    to_check = batch.map("Reading", lambda pair: read_labelled(*pair), validation or [])
    batch.require(to_learn, "There is no labelled recording to train on.")
    if validation is not None:
        batch.require(to_check, "There is no labelled recording to validate on.")
    data = recorded_data(classes, to_learn, to_check, sources, base)
    people = ", ".join(data.provenance.validation_people)
    part = people or "the last fifth of the reviewed time, as there is only one person"
    batch.note(f"Validating on {part}.", is_warning=False)
    return replace(data, adds_classes=add_classes)


def _require_one_space(recordings: list[Recording], base: Model | None) -> None:
    spaces = {recording.details().sensor.space: recording.name for recording in recordings}
    if len(spaces) > 1:
        kinds = ", and ".join(f"{name} has {space.description}" for space, name in spaces.items())
        raise InputError(f"A model learns from one kind of recording, but {kinds}. Train a model on each kind.")
    if base and spaces:
        base.require_space(*spaces)
