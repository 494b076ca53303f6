"""`smglive stats`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from app.commands.common.batch import Batch
from app.commands.common.options import AsJson, Force, RecordingPaths, SesCode
from app.commands.common.output import print_json, print_table, warn
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording, SesCodeError
from recorder.files.writing import refuse_existing


def stats(
    paths: RecordingPaths,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write tables and plots here.")] = None,
    ses_code: SesCode = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Describe a labelled set as the paper does. It needs no skeletons."""
    from models.evaluation.statistics import Subject, describe
    from models.measures.coverage import Coverage
    from models.people import person_of
    from models.stress.episodes import reviewed_phases, seen_in, stress_phases
    from recorder.data.classes import all_classes
    from recorder.formats.finding import find_recordings

    batch = Batch()
    labelled = batch.labelled(find_recordings(paths))
    coded: list[Recording] = []

    def read(pair: tuple[Recording, LabelSet]) -> Subject:
        recording, labels = pair
        try:
            phases = stress_phases(recording, ses_code)
        except SesCodeError:
            coded.append(recording)
            phases = []
        return Subject(
            person_of(recording),
            recording.details().fps,
            list(filter(labels.is_reviewed, labels.events)),
            reviewed_phases(recording, labels, phases),
            seen_in(recording) if phases else Coverage(),
        )

    subjects = batch.map(read, labelled, "Reading")
    if coded:
        warn("SMG's state files are left out: which of their two codes is SES is not published. Give it as --ses-code.")
    batch.require(subjects, "There is no labelled recording to describe.")
    classes = all_classes(labels.classes for _, labels in labelled)
    result = describe(subjects, classes) | {"label_sets": sorted({labels.name for _, labels in labelled})}
    if out:
        from app.tasks.stats_files import FILES, write_statistics

        refuse_existing((out / name for name in FILES), force=force)
        write_statistics(out, result, subjects, classes)
    if as_json:
        print_json(result)
    else:
        _print(result)
    batch.finish()


def _print(result: dict[str, Any]) -> None:
    totals = [(key, result[key]) for key in ("recordings", "subjects", "gestures", "micro_gestures")]
    print_table(f"From the {' and '.join(result['label_sets'])} labels", ("", ""), totals)
    rows = [
        (label, *(f"{value:.4g}" for value in row.values()))
        for label, row in result["per_class"].items()
        if row["count"]
    ]
    print_table(
        "Counts, and durations in frames", ("", "count", "median", "mean", "shortest", "longest", "median s"), rows
    )
    if correlation := result["subject_correlation"]:
        print_table("Correlation between subjects", ("", ""), correlation.items())
    if states := result["states"]:
        print_table(
            "SES against NES, paired t-test",
            ("", *states["micro_gestures"]),
            [(name, *row.values()) for name, row in states.items()],
        )
