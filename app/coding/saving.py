"""Where corrections go: into the session itself or, for what can't be written, into its one copy."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from app.study.plan import STUDY_FILE
from recorder.data.identity import fingerprint, is_same_take
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.formats.finding import find_one_recording
from recorder.session.database import SUFFIX, file_stem, unused_path
from recorder.session.editing import Editor, copy_to_session


def with_its_corrections(recording: Recording, folder: Path) -> Recording:
    """The copy that an earlier correction made, under whatever name it was opened then. Or else itself."""
    if Editor.of(recording) or not recording.has_frames:
        return recording
    homes = [home for home in (*_its_studies(recording), folder) if home.is_dir()]
    if not homes:
        return recording
    take = fingerprint(recording)
    mark = _mark(recording, take)
    paths = [path for home in homes for path in sorted(home.glob(f"*_{mark}*{SUFFIX}"))]
    if mark == take:  # Version 0.1.0 put the date where the mark now is.
        paths += sorted(folder.glob(f"{file_stem(recording.name)}_????-??-??_*{SUFFIX}"), reverse=True)
    for path in paths:
        with suppress(InputError):
            copy = find_one_recording(path)
            if Editor.of(copy) and is_same_take(copy, recording):
                return copy
    return recording


def writable(recording: Recording, folder: Path) -> tuple[Recording, Editor]:
    """Looks for a copy once more, since another window may have made one."""
    found = with_its_corrections(recording, folder)
    if Editor.of(found) is None:
        stem = f"{file_stem(recording.name)}_{_mark(recording, fingerprint(recording))}"
        home = next((study for study in _its_studies(recording) if os.access(study, os.W_OK)), folder)
        found = copy_to_session(recording, readable_label_sets(recording), unused_path(home, stem))
    editor = Editor.of(found)
    assert editor is not None
    return found, editor


def readable_label_sets(recording: Recording) -> list[LabelSet]:
    """A fault in an archive's labels must not keep anyone from labelling it afresh."""
    with suppress(InputError):
        return recording.label_sets()
    return []


def _its_studies(recording: Recording) -> list[Path]:
    """A study's tables read its folder alone, so they would miss corrections that were kept elsewhere."""
    return [folder for folder in Path(recording.origin).absolute().parents if (folder / STUDY_FILE).is_file()]


def _mark(recording: Recording, take: str) -> str:
    """From its fingerprint. Two backups of one take that hold different corrections get a copy each."""
    corrections = [(labels.events, labels.reviewed) for labels in readable_label_sets(recording) if labels.is_editable]
    return hashlib.sha256(repr((take, corrections)).encode()).hexdigest()[: len(take)] if corrections else take
