"""`smglive stress train` and `smglive stress evaluate`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import track

from app.commands.common.batch import Batch, listed
from app.commands.common.options import AsJson, Force, ModelFolder, RecordingPaths, Seed, SesCode, StressModelFolder
from app.commands.common.output import messages, print_json, print_table, say, warn
from app.commands.common.training import OutFolder, claim_model_folder
from models.stress.choices import Classifier, Gestures, Split
from recorder.data.recording import Recording
from recorder.errors import InputError

if TYPE_CHECKING:
    from models.stress.episodes import Episode

cli = typer.Typer(help="Fit and score the paper's SES/NES models.", no_args_is_help=True, rich_markup_mode=None)

GestureSource = Annotated[Gestures, typer.Option(help="A person's labels, or what --model detects.")]


@cli.command()
def train(
    paths: RecordingPaths,
    out: OutFolder,
    classifier: Annotated[
        Classifier, typer.Option(help="WSGN's classifier, or the Bayesian baseline.")
    ] = Classifier.MLP,
    protocol: Annotated[
        Split | None, typer.Option(help="Leave out this protocol's test episodes.", show_default="use all")
    ] = None,
    gestures: GestureSource = Gestures.LABELLED,
    ses_code: SesCode = None,
    model_folder: ModelFolder = None,
    seed: Seed = 0,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Fit a stress model for --stress-model."""
    from models.people import Part
    from models.stress.episodes import folds_of
    from models.stress.fitting import fit_classifier, fitted_features, histogram_features, save_stress_model
    from models.stress.trained import StressCard

    if protocol == Split.LEAVE_ONE_OUT:
        raise InputError("--protocol loso fits a model for each person, so it goes with `stress evaluate`.")
    claim_model_folder(out, force=force)
    batch = Batch()
    training = episodes = _episodes(paths, gestures, ses_code, model_folder, batch)
    validation: list[Episode] = []
    if protocol:
        (fold,) = folds_of(episodes, protocol)
        training, validation = ([episodes[index] for index in fold[part]] for part in (Part.TRAINING, Part.VALIDATION))
        batch.require(training, "This protocol leaves no episodes to train on.")
    features = histogram_features(training) if classifier == Classifier.BAYES else fitted_features(training, validation)
    people = tuple(dict.fromkeys(episode.person for episode in (*training, *validation)))
    card = StressCard(classifier=classifier, gestures=gestures, people=people, features=features)
    error = save_stress_model(fit_classifier(classifier, features, training, seed), card, training, out)
    result = {
        "model": str(out),
        "classifier": classifier,
        "episodes": len(training),
        "selected": features.selected,
        "export_error": error,
    }
    if as_json:
        print_json(result)
    else:
        print_table(
            "Saved. `smglive stress evaluate` says how well it does.",
            ("", ""),
            (result | {"selected": ", ".join(features.selected)}).items(),
        )
    batch.finish()


@cli.command()
def evaluate(
    paths: RecordingPaths,
    protocol: Annotated[
        Split, typer.Option(help="Leave one subject out, or one of the paper's two.")
    ] = Split.LEAVE_ONE_OUT,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Also without the Laplacian, SFFS and the rest node.")
    ] = False,
    gestures: GestureSource = Gestures.LABELLED,
    ses_code: SesCode = None,
    model_folder: ModelFolder = None,
    stress_model: StressModelFolder = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Fit and score every stress model under a protocol, or score one saved model."""
    from models.evaluation.stress_scores import accuracy, cross_test, references
    from models.people import Part
    from models.stress.episodes import folds_of
    from models.stress.trained import load_stress_model

    batch = Batch()
    episodes = _episodes(paths, gestures, ses_code, model_folder, batch)
    folds = folds_of(episodes, protocol)
    if protocol == Split.SEMI_INDEPENDENT:
        warn("In the semi-independent protocol the same people are in training and test.")
    if stress_model:
        saved = load_stress_model(stress_model)
        tested = [episodes[index] for fold in folds for index in fold[Part.TEST]]
        batch.require(tested, "This protocol leaves no episodes to test on.")
        if set(saved.card.features.labels) != set(tested[0].labels):
            raise InputError(f"The stress model in {stress_model} was trained on other gesture classes than these.")
        if known := sorted({episode.person for episode in tested} & set(saved.card.people)):
            warn(f"The model was trained on {listed(known)}, so these scores flatter it.")
        scores = {
            "saved_model": accuracy(tested, [saved.ses_probability(e.events, e.observed_s) for e in tested])
        } | references(tested)
    else:
        scores = cross_test(
            episodes, track(folds, "Fitting", console=messages, transient=True), seed, ablation=ablation
        )
    if as_json:
        print_json({"protocol": protocol, "gestures": gestures, "models": scores})
    else:
        rows = [(name, *score.values()) for name, score in scores.items()]
        print_table(
            f"Protocol {protocol}, {gestures} gestures, 95% interval over people", ("model", *scores["chance"]), rows
        )
    batch.finish()


def _episodes(
    paths: list[Path], gestures: Gestures, ses_code: int | None, model_folder: Path | None, batch: Batch
) -> list[Episode]:
    from models.recognition.model import load_model
    from models.stress.episodes import episodes_of
    from recorder.formats.finding import find_recordings, name_order

    if model_folder and gestures != Gestures.DETECTED:
        raise InputError("--model goes with --gestures detected.")
    detector = load_model(model_folder) if gestures == Gestures.DETECTED else None

    def read(recording: Recording) -> list[Episode]:
        if mark := recording.details().kind.mark:
            warn(f"{recording.name}: {mark}.")
        return episodes_of(recording, ses_code, detector)

    recordings = sorted(find_recordings(paths), key=lambda recording: name_order(recording.name))
    episodes = [episode for found in batch.map(read, recordings, "Reading") for episode in found]
    batch.require(episodes, "There is no episode labelled SES or NES. docs/stress.md says how to label them.")
    if len({episode.labels for episode in episodes}) > 1:
        raise InputError("These recordings use different class lists, and a stress model needs one.")
    say(f"{len(episodes)} episodes of {len({episode.person for episode in episodes})} people.")
    return episodes
