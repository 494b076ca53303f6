"""One person's corrections to a recording, with undo. It has no threads: a call that returns has been saved."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from app.coding.saving import readable_label_sets, with_its_corrections, writable
from decoder.events import Event
from recorder.data.coders import Coding
from recorder.data.details import Details
from recorder.data.film import Film
from recorder.data.labels import CORRECTED, LabelSet
from recorder.data.recording import FollowCorrection, Recording
from recorder.data.spans import FrameSpan
from recorder.files.limits import MAX_FRAME_NUMBER
from recorder.session.editing import Editor
from recorder.session.transaction import Change, ConflictError, Transaction


@dataclass(frozen=True)
class Saved:
    """What the file held when it was last read. It never changes, so any thread may read it."""

    details: Details
    label_sets: dict[str, LabelSet]
    follow: tuple[FollowCorrection, ...]
    film: Film | None


class _Done(NamedTuple):
    changes: list[Change]
    based_on: str | None


class Edits:
    """`based_on` names the set that the corrections begin from, if there are none yet."""

    def __init__(self, recording: Recording, folder: Path) -> None:
        self.recording = with_its_corrections(recording, folder)
        self._folder = folder
        self._editor = Editor.of(self.recording)
        self._unsaved: dict[str, tuple[LabelSet, int]] = {}
        self._past: list[_Done] = []
        self._future: list[_Done] = []
        self._read()

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def refresh(self) -> None:
        """Take in what a recorder or another window has written."""
        if self._editor and self._editor.stamp != self._stamp:
            self._read()

    def add_analysis(self, labels: LabelSet, last_frame: int, *, save: bool) -> None:
        """Only opening a file never changes it, so unless asked to, this waits for the first edit."""
        self._unsaved[labels.name] = (labels, last_frame)
        if save and self._editor:
            self._ready_editor()
        self._read()

    def exchange(self, based_on: str, old: Event | None, new: Event | None) -> None:
        self._make(lambda edit: edit.exchange(CORRECTED, old, new), based_on)

    def mark_reviewed(self, based_on: str, span: FrameSpan, is_reviewed: bool) -> None:
        self._make(lambda edit: (edit.review if is_reviewed else edit.unreview)(CORRECTED, span), based_on)

    def describe(self, seen: Details, wanted: Details) -> None:
        self._make(lambda edit: edit.describe(seen, wanted))

    def link_film(self, seen: Film | None, wanted: Film | None) -> None:
        folder = self._ready_editor().folder
        self._make(lambda edit: edit.link_film(seen, wanted, folder))

    def follow(self, based_on: str, correction: FollowCorrection, detected: LabelSet) -> None:
        followed = self._ready_editor().others_followed(correction)
        self._make(lambda edit: edit.follow(correction, followed, detected), based_on)

    def undo(self) -> None:
        self._reverse(self._past, self._future)

    def redo(self) -> None:
        self._reverse(self._future, self._past)

    def _make(self, make: Callable[[Transaction], None], based_on: str | None = None) -> None:
        if based_on == CORRECTED:  # Should it be undone to nothing, redoing begins it from the same set again.
            based_on = self.saved.label_sets[CORRECTED].based_on or CORRECTED
        if (done := self._commit(make, based_on)).changes:
            self._past.append(done)
            self._future.clear()

    def _reverse(self, source: list[_Done], target: list[_Done]) -> None:
        changes, based_on = source[-1]
        try:
            target.append(self._commit(lambda edit: edit.reverse(changes), based_on))
        except ConflictError:
            source.pop()  # It no longer applies, and would block the steps behind it.
            raise
        source.pop()

    def _commit(self, make: Callable[[Transaction], None], based_on: str | None) -> _Done:
        try:
            return _Done(self._ready_editor().edit(make, Coding(based_on=based_on) if based_on else None), based_on)
        finally:
            self._read()

    def _ready_editor(self) -> Editor:
        if self._editor is None:
            self.recording, self._editor = writable(self.recording, self._folder)
        for name, (labels, last_frame) in list(self._unsaved.items()):
            # The session may still be growing.
            self._editor.keep(replace(labels, holes=((last_frame + 1, MAX_FRAME_NUMBER),)))
            del self._unsaved[name]
        return self._editor

    def _read(self) -> None:
        self._stamp = self._editor.stamp if self._editor else None
        label_sets = (*readable_label_sets(self.recording), *(labels for labels, _ in self._unsaved.values()))
        by_name = {labels.name: labels for labels in label_sets}
        recording = self.recording
        self.saved = Saved(recording.details(), by_name, recording.follow_corrections(), recording.film())
