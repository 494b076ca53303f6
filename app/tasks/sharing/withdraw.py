"""Withdrawing a participant: first everything of theirs is listed, and then their own session files are deleted."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from app.study.reading import study_of
from app.tasks.batch import Batch, Progress
from app.tasks.sharing.mentions import Traits, mentions_in
from app.tasks.sharing.ownership import Ownership, Stored, code_key, ownership_of, stored
from recorder.data.identity import fingerprint
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.files.paths import File, list_files
from recorder.formats.finding import find_recordings
from recorder.session.connection import is_in_use, looks_like_session
from recorder.session.database import side_files


@dataclass(frozen=True)
class Finding:
    what: str
    where: str
    why: str


@dataclass(frozen=True)
class Doomed:
    finding: Finding
    path: Path
    identity: os.stat_result


@dataclass(frozen=True)
class Withdrawal:
    to_delete: list[Doomed]
    to_leave: list[Finding]
    unchecked: list[str]  # What could not be read, and so may be theirs.


def plan_withdrawal(
    folder: Path, code: str, also: Sequence[Path] = (), *, progress: Progress | None = None, cancel: Event | None = None
) -> Withdrawal:
    """It deletes nothing. `also` are other folders to look in."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a study's folder.")
    if not code.strip():
        raise InputError("Name the participant's code.")
    batch = Batch(progress, cancel)
    in_study = batch.map("Reading", stored, _recordings_in([folder]))
    known = {Path(one.recording.origin).resolve() for one in in_study}
    others = [recording for recording in _recordings_in(also) if Path(recording.origin).resolve() not in known]
    elsewhere = batch.map("Reading", stored, others)
    owned = ownership_of(code.strip(), in_study, elsewhere)

    to_delete, to_leave = [], []
    for one, why in owned.theirs:
        what, hindrance = _what_it_is(one, folder)
        if hindrance:
            to_leave.append(Finding(what, one.recording.origin, f"{why}; {hindrance}"))
        else:
            path = one.path.resolve()
            to_delete.append(Doomed(Finding(what, str(path), why), path, path.stat()))
    to_leave += [Finding("in doubt", one.recording.origin, why) for one, why in owned.doubtful]
    traits = _traits_of(owned)
    deleted = {doomed.path for doomed in to_delete}
    to_leave += _baselines([one for one in in_study if one.path.resolve() not in deleted], traits)
    to_leave += _films(owned)
    study = study_of([folder])
    model = [study.model_folder] if study and study.model_folder and study.model_folder.exists() else []
    origins = {one.recording.origin for one, _ in (*owned.theirs, *owned.doubtful)}
    to_leave += [one for one in _mentions([folder, *also, *model], traits, batch) if one.where not in origins]
    return Withdrawal(to_delete, list(dict.fromkeys(to_leave)), batch.failures)


def withdraw(withdrawal: Withdrawal) -> list[str]:
    """Deletes what was listed, if it is still the same file. Returns what could not be deleted, and why."""
    failures = []
    for doomed in withdrawal.to_delete:
        try:
            if not os.path.samestat(doomed.path.lstat(), doomed.identity):
                raise OSError("another file has taken its place")
            doomed.path.unlink()
            for side_file in side_files(doomed.path):
                side_file.unlink(missing_ok=True)
        except OSError as error:
            failures.append(f"{doomed.path} was not deleted: {error.strerror or error}.")
    return failures


def _recordings_in(folders: Sequence[Path]) -> list[Recording]:
    """A folder of models or exports may hold none. If it can't be listed at all, `_mentions` says so."""
    found = []
    for folder in folders:
        with suppress(InputError):
            found += find_recordings([folder])
    return found


def _what_it_is(one: Stored, folder: Path) -> tuple[str, str]:
    """With the reason to leave it, if there is one."""
    if one.path != Path(one.recording.origin) and one.path.is_file():
        return "zip", "a zip may hold other people too"
    if not (one.path.is_file() and looks_like_session(File(one.path))):
        return "export", "it is not a session file"
    if not one.path.resolve().is_relative_to(folder.resolve()):
        return "session", f"it lies outside the study, at {one.path.resolve()}"
    if is_in_use(one.path):
        return "session", "it is being recorded: stop that, and withdraw again"
    return "session", ""


def _traits_of(owned: Ownership) -> Traits:
    fingerprints = set()
    for one, _ in owned.theirs:
        with suppress(InputError):
            fingerprints.add(fingerprint(one.recording))
    return Traits(owned.codes, {one.recording.name for one, _ in owned.theirs}, fingerprints)


def _baselines(others: Sequence[Stored], traits: Traits) -> Iterator[Finding]:
    for one in others:
        baseline = one.recording.details().earlier_baseline
        if baseline and (code_key(baseline.participant) in traits.codes or baseline.fingerprint in traits.fingerprints):
            yield Finding("baseline", one.recording.origin, f"it holds the counts of {baseline.recording}")


def _films(owned: Ownership) -> Iterator[Finding]:
    for one, _ in owned.theirs:
        with suppress(InputError):
            if film := one.recording.film():
                yield Finding("film", str(film.path), f"linked to {one.recording.name}")


def _mentions(folders: Sequence[Path], traits: Traits, batch: Batch) -> Iterator[Finding]:
    listings = list(map(list_files, folders))
    files = [file for found, _ in listings for file in found]
    batch.failures += [str(error) for _, errors in listings for error in errors if str(error) not in batch.failures]
    sessions = [file.path for file in files if looks_like_session(file) and not file.inside]
    skipped = {*sessions, *(side_file for path in sessions for side_file in side_files(path))}
    others = [file for file in files if file.path not in skipped and not looks_like_session(file)]
    for mentions in batch.map("Looking for exports", lambda file: list(mentions_in(file, traits)), others):
        yield from (Finding(*mention) for mention in mentions)
