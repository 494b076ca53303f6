"""Describing a labelled set as the paper does."""

from pathlib import Path
from threading import Event

from app.study.recordings import find_recordings
from app.tasks.batch import Batch, Outcome, Progress
from app.tasks.labelled import labelled_takes
from models.evaluation.episodes import reviewed_phases, seen_in, stress_phases
from models.evaluation.statistics import Subject, describe
from models.measures.coverage import Coverage
from models.people import person_of
from recorder.data.classes import all_classes
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording, SesCodeError
from recorder.files.writing import refuse_existing


def describe_labels(
    paths: list[Path],
    *,
    out: Path | None = None,
    ses_code: int | None = None,
    force: bool = False,
    labels_name: str | None = None,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Outcome:
    batch = Batch(progress, cancel)
    labelled = labelled_takes(batch.unprompted(find_recordings(paths)), labels_name, batch)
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
            labels.where_reviewed(labels.events),
            reviewed_phases(recording, labels, phases),
            seen_in(recording) if phases else Coverage(),
        )

    subjects = batch.map("Reading", read, labelled)
    if coded:
        batch.note(
            "SMG's state files are left out: which of their two codes is SES is not published. Give it as --ses-code."
        )
    batch.require(subjects, "There is no labelled recording to describe.")
    classes = all_classes(labels.classes for _, labels in labelled)
    result = describe(subjects, classes) | {"label_sets": sorted({labels.name for _, labels in labelled})}
    if out:
        from app.tasks.stats_files import FILES, write_statistics  # Matplotlib is slow to load.

        refuse_existing((out / name for name in FILES), force=force)
        write_statistics(out, result, subjects, classes)
    return batch.outcome(result)
