"""`smglive agreement`"""

from typing import Annotated, Any

import typer

from app.commands.common.options import AsJson, Iou, ModelFolder, RecordingPaths
from app.commands.common.output import print_confusion, print_outcome, print_table, progress_bar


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
    tolerance: Annotated[
        float, typer.Option(min=0, max=60, metavar="SECONDS", help="Two point events match if they are this near.")
    ] = 0.5,
    as_json: AsJson = False,
) -> None:
    """Measure how well two coders agree, where both have reviewed."""
    from app.tasks.evaluation.agreement import measure_agreement
    from models.recognition.model import load_model

    names = [name.strip() for name in coders.split(",")] if coders else []
    model = load_model(model_folder) if model_folder else None
    with progress_bar() as progress:
        outcome = measure_agreement(paths, names, model, iou=iou, tolerance_s=tolerance, progress=progress)
    print_outcome(outcome, _print, as_json=as_json)


def _print(result: dict[str, Any]) -> None:
    from app.tasks.evaluation.agreement_tables import facts_table, recordings_table, score_tables
    from models.evaluation.scores import NOTHING

    first, second = result["coders"]
    print_table(*facts_table(result))
    for table in score_tables(result):
        print_table(*table, compact=True)
    print_confusion(
        f"Events by {first} (rows) and {second} (columns)", result["confusion"], [*result["per_class"], NOTHING]
    )
    if result["recordings"] > 1:
        print_table(*recordings_table(result))
