"""Choosing the labelled recordings to describe, score or learn from."""

from collections.abc import Callable, Iterable

from app.tasks.batch import Batch, listed
from models.people import Part, smg_part
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording
from recorder.data.takes import Take

Labelled = list[tuple[Recording, LabelSet]]


def labelled_takes(
    recordings: list[Recording],
    name: str | None,
    batch: Batch,
    match: Callable[[Take, Take], bool] = Take.is_copy,
    beside: Iterable[Recording] = (),
) -> Labelled:
    """One copy of each take that has labels which a person vouches for."""

    def read(recording: Recording) -> tuple[Recording, LabelSet | None]:
        batch.note_kind(recording)
        return recording, recording.labels(name)

    recordings = batch.distinct(batch.included(recordings), match, beside, name)
    found = batch.map("Reading labels", read, recordings)
    vouched = {recording.origin: labels for recording, labels in found if labels}
    if skipped := [recording.name for recording, _ in found if recording.origin not in vouched]:
        batch.note(f"Left out, for having no labels or no reviewed stretch: {listed(skipped)}.", is_warning=False)
    return [(recording, labels) for recording, labels in found if labels]


def split_as_the_paper(labelled: Labelled, batch: Batch) -> dict[Part, Labelled]:
    parts = {part: [pair for pair in labelled if smg_part(pair[0].name) == part] for part in Part}
    for part, pairs in parts.items():
        clips = sum(len(labels.events) for _, labels in pairs)
        subjects = " ".join(recording.name.lower().removeprefix("sample").lstrip("0") for recording, _ in pairs)
        batch.note(f"{part}: {clips} clips of {len(pairs)} labelled subjects {subjects}", is_warning=False)
    return parts
