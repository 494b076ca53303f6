"""`smglive evaluate`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.commands.common.batch import Batch, listed
from app.commands.common.options import AsJson, ModelFolder, Protocol, RecordingPaths
from app.commands.common.output import print_json, print_table, warn
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording
from recorder.errors import InputError

if TYPE_CHECKING:
    from models.evaluation.scores import Trial
    from models.recognition.model import Model

Labelled = list[tuple[Recording, LabelSet]]
_SCORES = ("precision", "recall", "f1", "hits", "detected", "labelled")


def evaluate(
    paths: RecordingPaths,
    model_folder: ModelFolder = None,
    iou: Annotated[float, typer.Option(min=0, max=0.99, help="A hit overlaps its label by more than this.")] = 0.3,
    offline: Annotated[bool, typer.Option("--offline", help="Decode each recording whole, with no lag limit.")] = False,
    ablation: Annotated[bool, typer.Option("--ablation", help="Also score other ways of decoding.")] = False,
    protocol: Annotated[Protocol | None, typer.Option(help="Score the paper's test subjects.")] = None,
    events: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Score these <recording>.events.csv files instead.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score a model, or another system's events, against labels."""
    from app.tasks.writers import distinct_names
    from models.evaluation.scores import report
    from models.recognition.model import load_model
    from recorder.formats.finding import find_recordings

    if events and (offline or ablation or model_folder):
        raise InputError("--events scores files that exist, so --model, --offline and --ablation don't apply.")
    batch = Batch()
    recordings = find_recordings(paths)
    labelled = batch.labelled(recordings)
    notes: list[str] = []
    if protocol:
        labelled = _test_subjects(labelled, notes)
    batch.require(labelled, "There is no labelled recording to score.")
    if events:
        names = {recording.origin: name for recording, name in zip(recordings, distinct_names(recordings), strict=True)}
        trials = batch.map(lambda pair: _from_file(*pair, events, names[pair[0].origin]), labelled, "Scoring")
        notes += _unknown_labels(trials, events)
        extras: dict[str, Any] = {}
    else:
        trials, extras = _from_model(load_model(model_folder), labelled, iou, offline, ablation, batch, notes)
    batch.require(trials, "Nothing could be scored.")
    result = report(trials, iou) | extras | {"notes": notes, "failed": batch.failures}
    for note in notes:
        warn(note)
    if as_json:
        print_json(result)
    else:
        _print(result)
    batch.finish()


def _test_subjects(labelled: Labelled, notes: list[str]) -> Labelled:
    from app.commands.common.protocol import split_as_the_paper
    from models.people import Part

    parts = split_as_the_paper(labelled)
    if not parts[Part.TEST]:
        notes.append(
            "The test subjects have no labels, so the validation subjects are scored. This is not the paper's figure."
        )
    elif len(parts[Part.TEST]) < 5:
        notes.append("Some of the five test subjects are missing. This is not the paper's figure.")
    return parts[Part.TEST] or parts[Part.VALIDATION]


def _from_file(recording: Recording, labels: LabelSet, folder: Path, name: str) -> Trial:
    from models.evaluation.scores import Trial
    from recorder.formats.csv_tables import read_events, table_path

    frame_count = recording.frame_count()
    events = read_events(table_path(folder, name, "events"), labels.classes, frame_count, recording.details().fps)
    return Trial(events, labels, frame_count)


def _unknown_labels(trials: list[Trial], folder: Path) -> list[str]:
    found = {event.label for trial in trials for event in trial.detected}
    known = {gesture.label for trial in trials for gesture in trial.labels.classes}
    if found and not found & known:
        raise InputError(
            f"None of the labels in {folder} is a class of these recordings: {listed(sorted(found))}. "
            f"Give each event the label, number or name of one of: {listed(sorted(known))}."
        )
    unknown = sorted(found - known)
    return (
        [f"These labels are none of the classes, and count as false alarms: {listed(unknown, 20)}."] if unknown else []
    )


def _from_model(
    model: Model, labelled: Labelled, iou: float, offline: bool, ablation: bool, batch: Batch, notes: list[str]
) -> tuple[list[Trial], dict[str, Any]]:
    from decoder.scoring import pooled_score
    from models.evaluation.scores import ablations, run_model, score_fields
    from models.people import fingerprint

    known = {gesture.label for gesture in model.classes}
    if not any(gesture.label in known for _, labels in labelled for gesture in labels.classes):
        raise InputError(
            f"{model.folder / 'model.json'} has none of the classes of {labelled[0][0].origin}. "
            "Train a model on them, and give it as --model."
        )
    runs = batch.map(lambda pair: (pair[0], run_model(*pair, model, offline=offline)), labelled, "Scoring")
    past = model.card.trained_on
    marks = {
        recording.name: {fingerprint(recording), recording.details().participant.strip().upper()}
        for recording, _ in runs
    }
    extras: dict[str, Any] = {"model_hash": model.hash, "offline": offline}
    for use, seen in (
        ("trained_on", past.fingerprints + past.people),
        ("tuned_on", past.validation_fingerprints + past.validation_people),
    ):
        extras[use] = [name for name, own in marks.items() if own.intersection(seen)]
        if extras[use]:
            notes.append(
                f"The model was {use.replace('_', ' ')} the people in {listed(extras[use])}. The scores flatter it."
            )
    if ablation:
        extras["ablation"] = {
            name: score_fields(
                pooled_score((run_model(r, t.labels, model, settings, offline=offline).pair for r, t in runs), iou)
            )
            for name, settings in ablations(model.card.decoder).items()
        }
    return [trial for _, trial in runs], extras


def _print(result: dict[str, Any]) -> None:
    from models.evaluation.scores import NOTHING

    def print_scores(title: str, scores: dict[str, dict[str, float]]) -> None:
        print_table(title, ("", *_SCORES), [(name, *(score[key] for key in _SCORES)) for name, score in scores.items()])

    pooled = {"all classes": result} | {key: result[key] for key in ("without_illustrative",) if key in result}
    print_scores(f"{result['recordings']} recordings, IoU above {result['iou']}", pooled)
    print_scores("Per class", result["per_class"])
    print_scores("By IoU", result["by_iou"])
    labels = [*result["per_class"], NOTHING]
    rows = [
        (f"{number} {label}", *(result["confusion"].get(label, {}).get(found, ".") for found in labels))
        for number, label in enumerate(labels, 1)
    ]
    print_table(
        "Labelled as (rows), detected as (columns)", ("", *map(str, range(1, len(labels) + 1))), rows, compact=True
    )
    figures = [("frame-level kappa", result["kappa"])]
    if "clips" in result:
        figures += [
            ("median s from start to first right label", result["delay_s"]["provisional"]["median"]),
            ("median s from end to final event", result["delay_s"]["final"]["median"]),
            *((f"clip accuracy, {name}", value) for name, value in result["clips"].items()),
            *((f"accuracy after {share} of a gesture", value) for share, value in result["early"].items()),
        ]
    print_table("Other figures", ("", ""), figures)
    if "ablation" in result:
        print_scores("Ablation", result["ablation"])
