"""Models, exports and other files in which a person lives on."""

import csv
import html
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from app.tasks.sharing.key import read_key
from app.tasks.sharing.ownership import code_key, names_code
from models.recognition.model import Provenance
from models.recognition.runtime import CARD_FILE
from recorder.errors import InputError
from recorder.files import limits
from recorder.files.paths import File
from recorder.files.workbook import WORKBOOK_SUFFIX
from recorder.files.writing import unguarded

Mention = tuple[str, str, str]  # What it is, where, and why it is listed.


@dataclass(frozen=True)
class Traits:
    """What a person can be known by."""

    codes: set[str]
    recording_names: set[str]
    fingerprints: set[str]


@dataclass(frozen=True)
class _AnyCard:
    """A gesture model's or a stress model's."""

    trained_on: Provenance = field(default_factory=Provenance)
    people: tuple[str, ...] = ()


def mentions_in(file: File, traits: Traits) -> Iterator[Mention]:
    name = file.name.lower()
    if name == CARD_FILE:
        yield from _in_model(file, traits)
    elif name.endswith(".json") and not file.inside and (shared := list(_in_key(file.path, traits))):
        yield from shared
    elif any(name.startswith(f"{recording.lower()}.") for recording in traits.recording_names):
        yield "file", str(file), "named after their recording"
    elif _has_their_rows(file, traits.codes):
        yield "export", str(file), "a table with their rows"
    elif any(names_code(file.name, code) for code in traits.codes):
        yield "file", str(file), "named like them"


def _in_model(file: File, traits: Traits) -> Iterator[Mention]:
    with suppress(msgspec.DecodeError), file.open(limits.MAX_TABLE_BYTES) as stream:
        card = msgspec.json.decode(stream.read(), type=_AnyCard)
        data = card.trained_on
        folder = str(file)[: -len(CARD_FILE) - 1]
        if not traits.fingerprints.isdisjoint((*data.fingerprints, *data.validation_fingerprints)):
            yield "model", folder, "trained or tuned on their recordings"
        elif not traits.codes.isdisjoint(map(code_key, (*card.people, *data.people, *data.validation_people))):
            yield "model", folder, "trained or tuned on someone with their code"


def _in_key(path: Path, traits: Traits) -> Iterator[Mention]:
    try:
        key = read_key(path)
    except InputError:
        return  # Any other JSON file.
    for person, shared in key.people.items():
        is_by_take = any(
            take.fingerprint in traits.fingerprints and take.recording in traits.recording_names
            for take in shared.sessions
        )
        if is_by_take or code_key(person) in traits.codes:
            yield "key", str(path), f"shared as sub-{shared.code}"
            exports = list(map(Path, key.exports))
            exports += [home / export.name for export in exports for home in path.absolute().parents[:2]]  # If moved.
            folders = (export.resolve() / f"sub-{shared.code}" for export in exports)
            yield from (("export", str(folder), "their BIDS files") for folder in folders if folder.exists())


def _has_their_rows(file: File, codes: set[str]) -> bool:
    with suppress(InputError, csv.Error, zipfile.BadZipFile, KeyError):
        if file.name.lower().endswith(".csv"):
            rows = csv.DictReader(file.lines())
            has_column = "participant" in (rows.fieldnames or ())
            return has_column and any(code_key(unguarded(row["participant"] or "")) in codes for row in rows)
        if file.name.lower().endswith(WORKBOOK_SUFFIX):
            with File(file.path, (*file.inside, "xl/sharedStrings.xml")).open(limits.MAX_TABLE_BYTES) as stream:
                texts = stream.read().decode(errors="replace").casefold()
            return any(f">{html.escape(code, quote=False)}</t>" in texts for code in codes)
    return False
