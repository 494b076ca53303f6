"""`smglive analyze`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from app.commands.common.options import AsJson, Baseline, Force, ModelFolder, RecordingPaths, StressModelFolder
from app.commands.common.output import print_outcome, print_table, progress_bar


def analyze(
    paths: RecordingPaths,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    model_folder: ModelFolder = None,
    baseline: Baseline = None,
    stress_model: StressModelFolder = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Label recordings at full speed."""
    from app.commands.common.stress_options import stress_options
    from app.tasks.export.analyze import analyze_recordings
    from models.recognition.model import load_model

    model = load_model(model_folder)
    options = stress_options(baseline, stress_model, model)
    with progress_bar() as progress:
        outcome = analyze_recordings(paths, out, model, options, baseline_name=baseline, force=force, progress=progress)

    def print_inputs(run: dict[str, Any]) -> None:
        columns = ("recording", "frames", "events")
        print_table(f"Written to {out}", columns, ([one[column] for column in columns] for one in run["inputs"]))

    print_outcome(outcome, print_inputs, as_json=as_json)
