"""`--protocol smg`"""

from collections.abc import Sequence

from app.commands.common.output import say
from models.people import Part, smg_part
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording


def split_as_the_paper(labelled: Sequence[tuple[Recording, LabelSet]]) -> dict[Part, list[tuple[Recording, LabelSet]]]:
    parts = {part: [pair for pair in labelled if smg_part(pair[0].name) == part] for part in Part}
    for part, pairs in parts.items():
        clips = sum(len(labels.events) for _, labels in pairs)
        subjects = " ".join(recording.name.lower().removeprefix("sample").lstrip("0") for recording, _ in pairs)
        say(f"{part}: {clips} clips of {len(pairs)} labelled subjects {subjects}")
    return parts
