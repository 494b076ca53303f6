"""From the paths that a user names to the recordings in them."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from natsort import natsort_keygen

from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.files.hints import Hints, standing_hints
from recorder.files.paths import File, list_files
from recorder.files.surroundings import Surroundings
from recorder.formats.bids import MOTION_ENDING
from recorder.formats.foreign import NoSkeletonError
from recorder.formats.own_joints import OwnJoints
from recorder.formats.table import READERS
from recorder.session.reader import Session

log = logging.getLogger(__name__)

name_order = natsort_keygen(str.casefold)  # P2 comes before P10.


@dataclass(frozen=True)
class Unreadable(Recording):
    """Stands in for what could not be listed, so that it fails in its turn and spares the rest of a batch."""

    path: Path
    error: InputError

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def origin(self) -> str:
        return str(self.path)

    def details(self) -> NoReturn:
        raise self.error

    frame_count = raw_frames = label_sets = details


def find_recordings(paths: Iterable[Path], hints: Hints | None = None) -> list[Recording]:
    """In the order given, and in name order within a folder or zip. One named twice is listed once."""
    found: dict[object, Recording] = {}
    paths = list(paths)
    for path in paths:
        for recording in _recordings_at(path, hints or standing_hints()):
            key = recording if isinstance(recording, Unreadable) else Path(recording.origin).resolve()
            found.setdefault(key, recording)
    return _without_results(list(found.values()), paths)


def find_one_recording(path: Path, hints: Hints | None = None) -> Recording:
    recordings = find_recordings([path], hints)
    if len(recordings) > 1:
        raise InputError(f"{path} holds {len(recordings)} recordings. Name one, such as {path / recordings[0].name}.")
    return recordings[0]


def _recordings_at(path: Path, hints: Hints) -> list[Recording]:
    if not path.exists() and (archive := next((folder for folder in path.parents if folder.is_file()), None)):
        return _inside_zip(archive, path, hints)
    files, errors = list_files(path)
    if errors and not files:
        raise errors[0]
    recordings, near_misses = _recognised(files, Surroundings(files, hints))
    if not recordings and not errors:
        if near_misses:
            raise near_misses[0]
        if path.is_file():
            with File(path).open():  # One that can't be read says so instead.
                pass
        problem = "is not" if files == [File(path)] else "holds no recording: nothing in it is"
        kinds = dict.fromkeys(reader.description for reader in READERS)
        raise InputError(f"{path} {problem} {', or '.join(kinds)}.")
    for near_miss in near_misses:
        log.warning("%s It is left out.", near_miss)
    recordings.sort(key=lambda recording: (name_order(recording.name), recording.origin))
    return [*recordings, *(Unreadable(path, error) for error in errors)]


def _recognised(files: list[File], surroundings: Surroundings) -> tuple[list[Recording], list[InputError]]:
    """Also why each table that names joints is no recording."""
    found: dict[str, Recording] = {}
    near_misses: list[InputError] = []
    for file in files:
        try:
            recording = next(filter(None, (reader.recognise(file, surroundings) for reader in READERS)), None)
        except NoSkeletonError as error:
            near_misses.append(error)
            continue
        if recording:
            found[recording.origin] = recording
    return list(found.values()), near_misses


def _without_results(recordings: list[Recording], paths: list[Path]) -> list[Recording]:
    """An exported joints.csv is a recording where it is named, or where what it came from is not to be seen.

    Among sessions it never is: its own may have been renamed, or taken out of the study. Nor is a BIDS export's.
    """
    others = [recording for recording in recordings if not isinstance(recording, OwnJoints)]
    names = {recording.name.casefold() for recording in others}
    has_sessions = any(isinstance(recording, Session) for recording in others)
    kept = []
    for recording in recordings:
        if has_sessions and recording.origin.endswith(MOTION_ENDING) and Path(recording.origin) not in paths:
            continue
        if not isinstance(recording, OwnJoints) or Path(recording.origin) in paths:
            kept.append(recording)
        elif recording.name.casefold() not in names:
            if has_sessions:
                log.warning("%s is an export, so it is left out among sessions. Name it to read it.", recording.origin)
            else:
                kept.append(recording)
    return kept


def _inside_zip(archive: Path, path: Path, hints: Hints) -> list[Recording]:
    recordings = _recordings_at(archive, hints) if archive.suffix.lower() == ".zip" else []
    named = [
        recording
        for recording in recordings
        if Path(recording.origin).absolute().is_relative_to(path.absolute())
        or (recording.name, archive) == (path.name, path.parent)
    ]
    if not named:
        raise InputError(f"{path} does not exist.")
    return named
