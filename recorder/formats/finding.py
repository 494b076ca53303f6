"""From the paths that a user names to the recordings in them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from natsort import natsort_keygen

from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.files.paths import File, list_files
from recorder.files.surroundings import Surroundings
from recorder.formats.table import READERS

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


def find_recordings(paths: Iterable[Path]) -> list[Recording]:
    """In the order given, and in name order within a folder or zip. One named twice is listed once."""
    found: dict[object, Recording] = {}
    for path in paths:
        for recording in _recordings_at(path):
            key = recording if isinstance(recording, Unreadable) else Path(recording.origin).resolve()
            found.setdefault(key, recording)
    return list(found.values())


def find_one_recording(path: Path) -> Recording:
    recordings = find_recordings([path])
    if len(recordings) > 1:
        raise InputError(f"{path} holds {len(recordings)} recordings. Name one, such as {path / recordings[0].name}.")
    return recordings[0]


def _recordings_at(path: Path) -> list[Recording]:
    if not path.exists() and (archive := next((folder for folder in path.parents if folder.is_file()), None)):
        return _inside_zip(archive, path)
    files, errors = list_files(path)
    if errors and not files:
        raise errors[0]
    surroundings = Surroundings(files)
    recognised = (next(filter(None, (one.recognise(file, surroundings) for one in READERS)), None) for file in files)
    recordings = list({recording.origin: recording for recording in recognised if recording}.values())
    if not recordings and not errors:
        if path.is_file():
            with File(path).open():  # One that can't be read says so instead.
                pass
        problem = "is not" if files == [File(path)] else "holds no recording: nothing in it is"
        raise InputError(f"{path} {problem} {', or '.join(reader.description for reader in READERS)}.")
    recordings.sort(key=lambda recording: (name_order(recording.name), recording.origin))
    return [*recordings, *(Unreadable(path, error) for error in errors)]


def _inside_zip(archive: Path, path: Path) -> list[Recording]:
    recordings = _recordings_at(archive) if archive.suffix.lower() == ".zip" else []
    named = [
        recording
        for recording in recordings
        if Path(recording.origin).absolute().is_relative_to(path.absolute())
        or (recording.name, archive) == (path.name, path.parent)
    ]
    if not named:
        raise InputError(f"{path} does not exist.")
    return named
