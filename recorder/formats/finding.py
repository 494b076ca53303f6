"""From the paths that a user names to the recordings in them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NoReturn

from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.files.paths import File, list_files
from recorder.formats.pku import PkuFile, looks_like_pku
from recorder.formats.smg import PARTS, SmgSample
from recorder.session.database import looks_like_session
from recorder.session.reader import Session

_SAMPLE_PART = re.compile(rf"(?P<sample>.+)_(?P<part>{'|'.join(PARTS)})\.csv", re.IGNORECASE)
_CLASS_FILE = "classes.csv"


@dataclass(frozen=True)
class Unreadable:
    """Stands in for what could not be listed, so that it fails in its turn and spares the rest of a batch."""

    name: str
    origin: str
    error: InputError

    def details(self) -> NoReturn:
        raise self.error

    frame_count = frames = labels = details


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
    if path.is_file() and path.suffix.lower() != ".zip":
        return [_single_file(path)]
    files, errors = list_files(path)
    if errors and not files:
        raise errors[0]
    recordings: list[Recording] = [*_smg_samples(files), *_pku_files(files)]
    recordings += [Session(file) for file in files if looks_like_session(file)]
    if not recordings and not errors:
        raise InputError(f"{path} holds no recording: no session, *_skeleton.csv or PKU-MMD text file.")
    recordings.sort(key=lambda recording: (name_order(recording.name), recording.origin))
    return [*recordings, *(Unreadable(path.name, str(path), error) for error in errors)]


def name_order(name: str) -> list[str]:
    """Sorts P2 before P10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]


def _inside_zip(archive: Path, path: Path) -> list[Recording]:
    recordings = _recordings_at(archive) if archive.suffix.lower() == ".zip" else []
    named = [
        recording
        for recording in recordings
        if Path(recording.origin).is_relative_to(path) or (recording.name, archive) == (path.name, path.parent)
    ]
    if not named:
        raise InputError(f"{path} does not exist.")
    return named


def _single_file(path: Path) -> Recording:
    file = File(path)
    if part := _SAMPLE_PART.fullmatch(path.name):
        prefix = part["sample"].casefold()
        siblings = [File(other) for other in path.parent.iterdir() if other.name.casefold().startswith(prefix)]
        for sample in _smg_samples(siblings):
            if sample.name.casefold() == prefix:
                return sample
        raise InputError(f"{path} has no {part['sample']}_skeleton.csv beside it.")
    if looks_like_session(file) or path.suffix.lower() not in (".csv", ".tsv", ".txt"):
        return Session(file)
    if looks_like_pku(file):
        return PkuFile(file, _pku_labels(file, _files_in(path.absolute().parent.parent, "*/*")))
    return SmgSample(path.stem, {"skeleton": file})


def _smg_samples(files: Sequence[File]) -> Iterator[SmgSample]:
    class_files = {file.place.parent: file for file in files if file.name.lower() == _CLASS_FILE}
    samples: defaultdict[tuple[PurePosixPath, str], dict[str, File]] = defaultdict(dict)
    for file in files:
        if part := _SAMPLE_PART.fullmatch(file.name):
            samples[file.place.parent, part["sample"].casefold()][part["part"].lower()] = file
    for parts in samples.values():
        if main := parts.get("skeleton") or parts.get("finelabels"):
            yield SmgSample(main.name.rpartition("_")[0], parts, _class_file(main, class_files))


def _class_file(sample: File, listed: dict[PurePosixPath, File]) -> File | None:
    """The nearest one above the sample, which may lie just outside the path that the user named."""
    for folder in sample.place.parents:
        if folder in listed:
            return listed[folder]
    folders = sample.path.resolve().parents[: 1 if sample.inside else 2]
    return next(
        (file for folder in folders for file in _files_in(folder, "[cC]*") if file.name.lower() == _CLASS_FILE), None
    )


def _pku_files(files: Sequence[File]) -> list[PkuFile]:
    texts = [file for file in files if file.name.lower().endswith(".txt")]
    return [
        PkuFile(
            file, _pku_labels(file, texts) or _pku_labels(file, _files_in(file.path.absolute().parent.parent, "*/*"))
        )
        for file in texts
        if looks_like_pku(file)
    ]


def _pku_labels(skeleton: File, files: Iterable[File]) -> File | None:
    """PKU-MMD keeps labels under the same name, in a folder with "label" in its name."""
    for file in files:
        folder = file.place.parent
        is_beside = folder.parent == skeleton.place.parent.parent and folder != skeleton.place.parent
        if is_beside and file.name == skeleton.name and "label" in folder.name.lower():
            return file
    return None


def _files_in(folder: Path, pattern: str) -> Iterator[File]:
    return map(File, folder.glob(pattern))
