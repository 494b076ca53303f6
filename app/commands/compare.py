"""`smglive compare`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from app.commands.common.options import AsJson, Force, Labels, RecordingPaths, Seed, SesCode, hint_options
from app.commands.common.output import print_outcome, print_table, progress_bar
from app.commands.common.training import Device, Epochs
from models.evaluation.tasks import Task
from models.stress.choices import Split
from recorder.errors import InputError
from recorder.files.hints import Hints

_SCORES = {Task.CLIPS: ("top1", "top5"), Task.ONLINE: ("f1", "precision", "recall"), Task.STRESS: ("accuracy",)}


@hint_options
def compare(
    paths: RecordingPaths,
    hints: Hints,
    task: Annotated[Task, typer.Option(help="Name cut-out gestures, find them in recordings, or tell SES from NES.")],
    test: Annotated[Path | None, typer.Option(metavar="PATH", help="The recordings to score on.")] = None,
    protocol: Annotated[
        Split | None, typer.Option(metavar="smg|smg-semi", help="Split SMG as the paper does, instead of --test.")
    ] = None,
    methods: Annotated[str, typer.Option(metavar="A,B", help="Only these methods.", show_default="all")] = "",
    epochs: Epochs = None,
    full_size: Annotated[
        bool, typer.Option("--full-size", help="Make every rival as large as in its paper. That needs a GPU.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep each method's result there, and go on from those it has.")
    ] = None,
    seed: Seed = 0,
    device: Device = "cpu",
    ses_code: SesCode = None,
    force: Force = False,
    labels: Labels = None,
    as_json: AsJson = False,
) -> None:
    """Train the SMG paper's rivals and our model on the same people, and score them in one table."""
    if bool(test) == bool(protocol):
        raise InputError("Say who is to be scored, with either --test PATH or --protocol smg.")
    if protocol == Split.LEAVE_ONE_OUT or (protocol == Split.SEMI_INDEPENDENT and task != Task.STRESS):
        raise InputError("--protocol is smg or, for --task stress, smg-semi. `stress evaluate` leaves one person out.")
    from app.tasks.evaluation.compare import compare_methods  # torch is optional, and slow to load.

    with progress_bar(hints) as batch:
        outcome = compare_methods(
            batch,
            paths,
            task,
            test=test,
            protocol=protocol,
            methods=methods.replace(",", " ").lower().split(),
            epochs=epochs,
            full_size=full_size,
            seed=seed,
            device=device,
            out=out,
            force=force,
            ses_code=ses_code,
            labels_name=labels,
        )
    print_outcome(outcome, _print_methods, as_json=as_json)


def _print_methods(result: dict[str, Any]) -> None:
    main, *others = _SCORES[result["task"]]
    rows = (
        (
            name,
            row[main],
            None if row["low"] is None else f"{row['low']:.2f}–{row['high']:.2f}",
            *(row[other] for other in others),
            f"{row['weights']:,}",
            f"{row['training_s']:.0f}",
            None if row["answer_ms"] is None else f"{row['answer_ms']:.3g}",
        )
        for name, row in result["methods"].items()
    )
    people = "one person" if result["people"] == 1 else f"{result['people']} people"
    title = (
        f"{result['cases']:,} {result['unit']}s of {people}. "
        f"The interval is 95%, over people. Times are of the processor, and an answer is for one {result['unit']}."
    )
    print_table(title, ("method", main, "interval", *others, "weights", "train s", "answer ms"), rows, compact=True)
