"""`smglive train`"""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.commands.common.batch import Batch
from app.commands.common.options import AsJson, Force, Protocol, RecordingPaths, Seed
from app.commands.common.output import print_json, print_table, say
from app.commands.common.training import Device, Epochs, OutFolder, claim_model_folder, train_with_progress
from recorder.errors import InputError

if TYPE_CHECKING:
    from models.recognition.model import Model
    from models.training.trainer import TrainingData


def train(
    paths: RecordingPaths,
    out: OutFolder,
    validate: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Validation data.", show_default="the last tenth of the people")
    ] = None,
    start_from: Annotated[
        Path | None, typer.Option("--from", metavar="DIR|starter", help="Fine-tune this model.")
    ] = None,
    protocol: Annotated[Protocol | None, typer.Option(help="Use the paper's split of SMG's subjects.")] = None,
    epochs: Epochs = None,
    units: Annotated[
        int | None, typer.Option(min=6, max=1024, help="The size of each forward LSTM.", show_default="96")
    ] = None,
    seed: Seed = 0,
    device: Device = "cpu",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Train a gesture model, or fine-tune one. Ctrl-C keeps the best model so far."""
    from models.recognition.model import load_model
    from models.training.fitting import FINE_TUNING, Recipe
    from models.training.tuning import validation_score

    if (validate and protocol) or (start_from and units):
        raise InputError(
            "--protocol chooses its own validation data, and a model given by --from keeps its own --units."
        )
    claim_model_folder(out, force=force)
    base = load_model(start_from) if start_from else None
    batch = Batch()
    data = _read_data(paths, validate, protocol, base, batch)
    recipe = FINE_TUNING if base else Recipe()
    recipe = replace(recipe, epochs=epochs or recipe.epochs, units=units or recipe.units, seed=seed, device=device)
    before = {"f1_before": validation_score(base, data.validation, data.classes).f1} if base else {}
    card = train_with_progress(data, recipe, out, base)
    result = {
        "model": str(out),
        **before,
        **card.scores["validation"],
        **asdict(card.decoder),
        "interrupted": card.recipe["interrupted"],
    }
    if as_json:
        print_json(result)
    else:
        print_table(
            "On the validation data, which also chose the checkpoint and the settings", ("", ""), result.items()
        )
    batch.finish()


def _read_data(
    paths: list[Path], validate: Path | None, protocol: Protocol | None, base: Model | None, batch: Batch
) -> TrainingData:
    from app.commands.common.protocol import split_as_the_paper
    from models.people import Part
    from models.training.lessons import read_labelled, recorded_data
    from recorder.data.classes import all_classes
    from recorder.formats.finding import find_recordings

    training = batch.labelled(find_recordings(paths))
    validation = batch.labelled(find_recordings([validate])) if validate else []
    if protocol:
        parts = split_as_the_paper(training)
        training, validation = parts[Part.TRAINING], parts[Part.VALIDATION]
    held_out = {Path(recording.origin).resolve() for recording, _ in validation}
    training = [pair for pair in training if Path(pair[0].origin).resolve() not in held_out]
    classes = all_classes(labels.classes for _, labels in (*training, *validation))
    to_learn, to_check = (
        batch.map(lambda pair: read_labelled(*pair), part, "Reading") for part in (training, validation)
    )
    batch.require(to_learn, "There is no labelled recording to train on.")
    if validate or protocol:
        batch.require(to_check, "There is no labelled recording to validate on.")
    data = recorded_data(classes, to_learn, to_check, paths, base)
    people = data.provenance.validation_people
    say(f"Validating on {', '.join(people) or 'the last fifth of the reviewed time, as there is only one person'}.")
    return data
