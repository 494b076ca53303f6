"""Training a gesture model, or fine-tuning one."""

from concurrent.futures import CancelledError
from dataclasses import asdict, replace
from pathlib import Path
from threading import Event

from app.tasks.batch import Batch, Outcome, Progress
from app.tasks.labelled import labelled_takes, split_as_the_paper
from app.tasks.model_folder import claim_model_folder
from models.people import Part
from models.recognition.model import Model, ModelCard
from models.training.fitting import FINE_TUNING, Recipe
from models.training.lessons import read_labelled, recorded_data
from models.training.trainer import TrainingData, train_model
from models.training.tuning import validation_score
from recorder.data.classes import all_classes
from recorder.data.takes import Take
from recorder.formats.finding import find_recordings

TRAINING = "Training"


def train_gesture_model(
    paths: list[Path],
    out: Path,
    *,
    base: Model | None = None,
    validate: Path | None = None,
    as_the_paper: bool = False,
    epochs: int | None = None,
    units: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    force: bool = False,
    labels_name: str | None = None,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Outcome:
    """Once the training has begun, `cancel` keeps the best model so far."""
    claim_model_folder(out, force=force)
    batch = Batch(progress, cancel)
    data = _read_data(paths, validate, as_the_paper, labels_name, base, batch)
    recipe = FINE_TUNING if base else Recipe()
    recipe = replace(recipe, epochs=epochs or recipe.epochs, units=units or recipe.units, seed=seed, device=device)
    before = {"f1_before": validation_score(base, data.validation, data.classes).f1} if base else {}
    card = fit_and_save(data, recipe, out, batch, base)
    scores = before | card.scores["validation"] | asdict(card.decoder)
    return batch.outcome({"model": str(out), **scores, "interrupted": card.recipe["interrupted"]})


def fit_and_save(data: TrainingData, recipe: Recipe, out: Path, batch: Batch, base: Model | None = None) -> ModelCard:
    def report(done: int, total: int, best_f1: float | None) -> None:
        try:
            batch.step(TRAINING if best_f1 is None else f"{TRAINING}, best validation F1 {best_f1:.3f}", done, total)
        except CancelledError:
            raise KeyboardInterrupt from None  # The loop then keeps its best checkpoint.

    card = train_model(data, recipe, out, report, base)
    if card.recipe["interrupted"]:
        batch.note("Training was interrupted. The best model so far is saved.", is_warning=False)
    return card


def _read_data(
    paths: list[Path],
    validate: Path | None,
    as_the_paper: bool,
    labels_name: str | None,
    base: Model | None,
    batch: Batch,
) -> TrainingData:
    found, held_out = find_recordings(paths), find_recordings([validate] if validate else [])
    # A rehearsal or a shortened copy would also put the same frames on both sides.
    validation = labelled_takes(batch.included(held_out, found), labels_name, batch, Take.shares_frames)
    training = labelled_takes(
        batch.included(found, held_out), labels_name, batch, Take.shares_frames, [one for one, _ in validation]
    )
    if as_the_paper:
        parts = split_as_the_paper(training, batch)
        training, validation = parts[Part.TRAINING], parts[Part.VALIDATION]
    classes = all_classes(labels.classes for _, labels in (*training, *validation))
    to_learn = batch.map("Reading", lambda pair: read_labelled(*pair), training)
    to_check = batch.map("Reading", lambda pair: read_labelled(*pair), validation)
    batch.require(to_learn, "There is no labelled recording to train on.")
    if validate or as_the_paper:
        batch.require(to_check, "There is no labelled recording to validate on.")
    data = recorded_data(classes, to_learn, to_check, paths, base)
    people = ", ".join(data.provenance.validation_people)
    part = people or "the last fifth of the reviewed time, as there is only one person"
    batch.note(f"Validating on {part}.", is_warning=False)
    return data
