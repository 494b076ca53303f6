"""`smglive export`"""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from app.commands.common.options import AsJson, Baseline, Force, ModelFolder, RecordingPaths, StressModelFolder
from app.commands.common.output import print_outcome, print_table, progress_bar
from recorder.errors import InputError
from recorder.files.tables import parse_number


def export(
    paths: RecordingPaths,
    export_format: Annotated[str, typer.Option("--format", metavar="NAME", help="csv, elan, smg, picture or summary.")],
    out: Annotated[
        Path, typer.Option(metavar="DEST", help="A folder, or one .eaf, .png, .svg, .pdf or summary .csv file.")
    ],
    labels: Annotated[
        str | None, typer.Option(metavar="NAME", help="A stored label set, or `model` to label afresh.")
    ] = None,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A film to link in the ELAN file, not the session's own.")
    ] = None,
    sync: Annotated[
        str | None, typer.Option(metavar="MARKER=SECONDS", help="When a marker is seen in the film.")
    ] = None,
    model_folder: ModelFolder = None,
    baseline: Baseline = None,
    stress_model: StressModelFolder = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Convert recordings and their labels. A folder of sessions gives one summary.csv."""
    from app.commands.common.stress_options import stress_options
    from app.tasks.export import export_recordings
    from app.tasks.writers import FORMATS, by_file_name, links_video
    from models.recognition.model import load_model
    from recorder.data.export import Video
    from recorder.formats.finding import find_recordings

    if (export_format := export_format.lower()) not in FORMATS:
        raise typer.BadParameter(f"choose from {', '.join(FORMATS)}.", param_hint="--format")
    if (video or sync) and not links_video(export_format):
        raise InputError("--video and --sync go with --format elan.")
    film = Video(video, *_marker_and_seconds(sync)) if sync else Video(video) if video else None
    model = load_model(model_folder)
    named = by_file_name(find_recordings(paths))
    options = stress_options(baseline, stress_model, model)
    with progress_bar() as progress:
        outcome = export_recordings(
            named, export_format, out, model, options, labels=labels, video=film, force=force, progress=progress
        )

    def print_files(result: dict[str, Any]) -> None:
        print_table(f"Written to {out}", list(result["exported"][0]), map(dict.values, result["exported"]))

    print_outcome(outcome, print_files, as_json=as_json)


def _marker_and_seconds(sync: str) -> tuple[str, float]:
    marker, _, text = sync.rpartition("=")
    seconds = parse_number(text)
    if not marker or seconds is None or not 0 <= seconds < math.inf:
        raise InputError(f"--sync {sync} should be a marker and its time in the film, such as clap=12.4.")
    return marker, seconds
