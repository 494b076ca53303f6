"""`smglive agreement`"""

from typing import Annotated, Any

import typer

from app.commands.common.options import AsJson, Iou, ModelFolder, RecordingPaths
from app.commands.common.output import print_confusion, print_outcome, print_table, progress_bar

_BLINDNESS = {True: "blind", False: "not blind throughout, as far as is recorded", None: "a model"}


def agreement(
    paths: RecordingPaths,
    coders: Annotated[
        str | None,
        typer.Option(
            metavar="A,B", help="Two coders. Either may be model, live or archive.", show_default="the only two"
        ),
    ] = None,
    model_folder: ModelFolder = None,
    iou: Iou = 0.3,
    as_json: AsJson = False,
) -> None:
    """Measure how well two coders agree, where both have reviewed."""
    from app.tasks.agreement import measure_agreement
    from models.recognition.model import load_model

    names = [name.strip() for name in coders.split(",")] if coders else []
    model = load_model(model_folder) if model_folder else None
    with progress_bar() as progress:
        outcome = measure_agreement(paths, names, model, iou=iou, progress=progress)
    print_outcome(outcome, _print, as_json=as_json)


def _print(result: dict[str, Any]) -> None:
    from models.evaluation.reliability import FEWEST_FOR_ICC
    from models.evaluation.scores import NOTHING

    first, second = result["coders"]
    over = result["intervals_over"]
    facts = [
        *((name, _BLINDNESS[is_blind]) for name, is_blind in result["blind"].items()),
        ("same start", "yes, so this is not independent agreement" if result["same_start"] else "no"),
        ("both reviewed", f"{result['seconds']:.0f} s"),
        ("recordings", result["recordings"]),
        ("people", result["people"]),
        ("disagreements", result["disagreements"]),
        ("kappa", "Cohen's, by frame"),
        ("f1", f"by event, with IoU above {result['iou']}"),
        ("icc", f"of rates, given {FEWEST_FOR_ICC} recordings or more. {result['icc_kind']}"),
        ("intervals", f"{result['interval_level']:.0%}, over {over}" if over else "none from one recording"),
    ]
    print_table(f"{first} and {second}", ("", ""), facts)
    pooled = {"all classes": result, "groups only": result["groups_only"]}
    for title, scores in (
        ("Agreement", pooled),
        ("Per group", result["per_group"]),
        ("Per class", result["per_class"]),
    ):
        rows = [
            (name, "/".join(map(str, row["events"])), *(_figure(row, key) for key in ("kappa", "f1", "icc")))
            for name, row in scores.items()
        ]
        print_table(title, ("", "events", "kappa", "f1", "icc"), rows, compact=True)
    print_confusion(
        f"Events by {first} (rows) and {second} (columns)", result["confusion"], [*result["per_class"], NOTHING]
    )
    if result["recordings"] > 1:
        rows = [
            (row["recording"], f"{row['seconds']:.0f}", row["kappa"], row["f1"], *(row["per_min"] or (None, None)))
            for row in result["per_recording"]
        ]
        print_table("Per recording", ("", "seconds", "kappa", "f1", f"{first} per min", f"{second} per min"), rows)


def _figure(row: dict[str, Any], key: str) -> str | None:
    if row.get(key) is None:
        return None
    interval = row[f"{key}_interval"]
    return f"{row[key]:.2f}" + (" ({:.2f},{:.2f})".format(*interval) if interval else "")
