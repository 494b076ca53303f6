"""Choosing the labelled recordings to describe, score or learn from."""

from collections.abc import Callable, Iterable
from pathlib import Path

from app.study.recordings import find_recordings
from app.tasks.batch import Batch, listed
from models.people import Part, smg_part
from recorder.data.identity import RecordingIdentity
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording

Labelled = list[tuple[Recording, LabelSet]]


def labelled_takes(
    recordings: list[Recording],
    name: str | None,
    batch: Batch,
    match: Callable[[RecordingIdentity, RecordingIdentity], bool] = RecordingIdentity.is_copy,
    beside: Iterable[Recording] = (),
) -> Labelled:
    """One copy of each take that has labels which a person vouches for."""

    def read(recording: Recording) -> tuple[Recording, LabelSet | None]:
        batch.note_kind(recording)
        return recording, recording.ground_truth(name)

    recordings = batch.distinct(batch.included(recordings), match, beside, name)
    found = batch.map("Reading labels", read, recordings)
    vouched = {recording.origin: labels for recording, labels in found if labels}
    if skipped := [recording.name for recording, _ in found if recording.origin not in vouched]:
        batch.note(f"Left out, for having no labels or no reviewed stretch: {listed(skipped)}.", is_warning=False)
    return [(recording, labels) for recording, labels in found if labels]


def apart(paths: list[Path], held_out: list[Path], name: str | None, batch: Batch) -> tuple[Labelled, Labelled]:
    """The takes to learn from and those held out. One that is in both places is held out."""
    found, aside = find_recordings(paths), find_recordings(held_out)
    # A rehearsal or a shortened copy would also put the same frames on both sides.
    held = labelled_takes(batch.included(aside, found), name, batch, RecordingIdentity.shares_frames)
    return labelled_takes(
        batch.included(found, aside), name, batch, RecordingIdentity.shares_frames, [one for one, _ in held]
    ), held


def split_as_the_paper(labelled: Labelled, batch: Batch) -> dict[Part, Labelled]:
    parts = {part: [pair for pair in labelled if smg_part(pair[0].name) == part] for part in Part}
    for part, pairs in parts.items():
        clips = sum(len(labels.events) for _, labels in pairs)
        subjects = " ".join(recording.name.lower().removeprefix("sample").lstrip("0") for recording, _ in pairs)
        batch.note(f"{part}: {clips} clips of {len(pairs)} labelled subjects {subjects}", is_warning=False)
    return parts


def scored_subjects(parts: dict[Part, Labelled], caution: Callable[[str], None]) -> Labelled:
    if not parts[Part.TEST]:
        caution(
            "The test subjects have no labels, so the validation subjects are scored. This is not the paper's figure."
        )
    elif len(parts[Part.TEST]) < 5:
        caution("Some of the five test subjects are missing. This is not the paper's figure.")
    return parts[Part.TEST] or parts[Part.VALIDATION]
