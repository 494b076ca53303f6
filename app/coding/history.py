"""One person's corrections to a recording, with undo. It has no threads: a call that returns has been saved."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from app.coding.writable_copy import people_in, readable_label_sets, with_its_corrections, writable
from decoder.events import Event
from recorder.data.details import Condition, Details
from recorder.data.labels.classes import GestureClass
from recorder.data.labels.coders import Coding
from recorder.data.labels.label_set import LabelSet
from recorder.data.labels.ratings import Rating
from recorder.data.measures import FollowCorrection, Measures
from recorder.data.recording import Recording
from recorder.data.spans import FrameSpan, Span
from recorder.data.video_link import VideoLink
from recorder.errors import InputError
from recorder.files.limits import MAX_FRAME_NUMBER
from recorder.session.editing import Editor
from recorder.session.transaction import Change, ConflictError, Transaction


@dataclass(frozen=True)
class Saved:
    """What the file held when it was last read. It never changes, so any thread may read it."""

    details: Details
    label_sets: dict[str, LabelSet]
    follow: tuple[FollowCorrection, ...]
    video: VideoLink | None
    ratings: tuple[Rating, ...]


class _Done(NamedTuple):
    changes: list[Change]
    coding: Coding | None


class EditHistory:
    """A `Coding` names the set that an edit goes to, and begins it if need be."""

    def __init__(self, recording: Recording, folder: Path) -> None:
        self.recording = with_its_corrections(recording, folder)
        self._folder = folder
        self._editor = Editor.of(self.recording)
        self._people = people_in(self.recording)
        self._unsaved: dict[str, tuple[LabelSet, int]] = {}
        self._measures: Measures | None = None  # Waiting for the first edit.
        self._has_written = False
        self._stamp: object = None  # The file's, when `saved` was last right.
        self._is_patched = False  # By an edit, and not read since.
        self._past: list[_Done] = []
        self._future: list[_Done] = []
        self.saved = Saved(self.recording.details(), {}, (), None, ())
        self._read()

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def refresh(self) -> None:
        """Take in what a recorder or another window has written."""
        if self._editor and (self._is_patched or self._editor.stamp != self._stamp):
            self._read()

    def add_analysis(self, labels: LabelSet, last_frame: int, *, save: bool) -> None:
        """Only opening a file never changes it, so unless asked to, this waits for the first edit."""
        self._unsaved[labels.name] = (labels, last_frame)
        if save and self._editor:
            self._ready_editor()
        self._read()

    def keep_measures(self, measures: Measures) -> None:
        """So that the next opening is quick. They too wait for the first edit."""
        self._measures = measures
        if self._has_written:
            self._ready_editor()

    def exchange(self, coding: Coding, old: Event | None, new: Event | None, sparing: Sequence[FrameSpan] = ()) -> None:
        self._make(lambda edit: edit.exchange(coding.name, old, new, sparing), coding)

    def note(self, coding: Coding, event: Event, seen: str, wanted: str) -> None:
        self._make(lambda edit: edit.note(coding.name, event, seen, wanted), coding)

    def mark_reviewed(self, coding: Coding, spans: Sequence[FrameSpan], is_reviewed: bool) -> None:
        self._make(lambda edit: (edit.review if is_reviewed else edit.unreview)(coding.name, *spans), coding)

    def add_class(self, coding: Coding, gesture: GestureClass) -> None:
        self._make(lambda edit: edit.add_class(coding.name, gesture), coding)

    def settle(self, before: LabelSet, after: LabelSet) -> None:
        self._make(lambda edit: edit.amend(before, after), Coding(after.name, classes=after.classes))

    def store(self, labels: LabelSet, *, overwrite: bool = False) -> str:
        """A whole set, which can't be undone. Returns its name."""
        try:
            name = self._ready_editor().store(labels, overwrite=overwrite)
        finally:
            self._read()
        for steps in (self._past, self._future):
            steps[:] = [done for done in steps if not done.coding or done.coding.name != name]
        return name

    def make_writable(self) -> None:
        """From then on, `recording` is a session that others may write to as well."""
        self._ready_editor()
        self._read()

    def lift_blinding(self, name: str) -> None:
        if self._editor:
            self._editor.lift_blinding(name)

    def rate(self, rater: str, span: Span, condition: Condition | None) -> None:
        """A rating is no step that can be undone. None takes it back."""
        try:
            self._ready_editor().rate(rater, span, condition)
        finally:
            self._read()

    def describe(self, seen: Details, wanted: Details) -> None:
        self._make(lambda edit: edit.describe(seen, wanted))

    def link_video(self, seen: VideoLink | None, wanted: VideoLink | None) -> None:
        folder = self._ready_editor().folder
        self._make(lambda edit: edit.link_video(seen, wanted, folder))

    def follow(self, coding: Coding, correction: FollowCorrection, detected: LabelSet) -> None:
        followed = self._ready_editor().others_followed(correction)
        self._make(lambda edit: edit.follow(correction, followed, detected), coding)

    def undo(self) -> None:
        self._reverse(self._past, self._future)

    def redo(self) -> None:
        self._reverse(self._future, self._past)

    def _make(self, make: Callable[[Transaction], None], coding: Coding | None = None) -> None:
        if (done := self._commit(make, coding)).changes:
            self._past.append(done)
            self._future.clear()

    def _reverse(self, source: list[_Done], target: list[_Done]) -> None:
        changes, coding = source[-1]
        try:
            target.append(self._commit(lambda edit: edit.reverse(changes), coding))
        except ConflictError:
            source.pop()  # It no longer applies, and would block the steps behind it.
            raise
        source.pop()

    def _commit(self, make: Callable[[Transaction], None], coding: Coding | None) -> _Done:
        is_current = self._editor is not None and not self._unsaved and self._editor.stamp == self._stamp
        labels = None
        try:
            editor = self._ready_editor()
            changes = editor.edit(make, coding)
            if coding and is_current and all(change.row[0] == coding.name for change in changes):
                label_sets = self.saved.label_sets
                before = label_sets.get(coding.name) or label_sets.get(coding.based_on or "")
                stamp = editor.stamp
                labels = editor.set_after(changes, coding.name, before.events if before else ())
        finally:
            if labels:  # Reading everything again would slow each key. That is left to `refresh`, in a pause.
                self.saved = replace(self.saved, label_sets=self.saved.label_sets | {labels.name: labels})
                self._stamp = stamp
                self._is_patched = True
            else:
                self._read()
        return _Done(changes, coding)

    def _regroup(self) -> None:
        """Let go of a copy that has been made another person's, here or in another window."""
        if people_in(self.recording) != self._people:
            self.recording = with_its_corrections(self.recording, self._folder)
            self._editor = Editor.of(self.recording)
            self._people = people_in(self.recording)

    def _ready_editor(self) -> Editor:
        self._regroup()
        if self._editor is None:
            self.recording, self._editor = writable(self.recording, self._folder)
        for name, (labels, last_frame) in list(self._unsaved.items()):
            # The session may still be growing.
            self._editor.keep(replace(labels, holes=((last_frame + 1, MAX_FRAME_NUMBER),)))
            del self._unsaved[name]
        if measures := self._measures:
            self._measures = None
            with suppress(InputError):  # Without them the session is only slower to open.
                self._editor.keep_measures(measures)
        self._has_written = True
        return self._editor

    def _read(self) -> None:
        self._regroup()
        self._stamp = self._editor.stamp if self._editor else None
        self._is_patched = False
        label_sets = (*readable_label_sets(self.recording), *(labels for labels, _ in self._unsaved.values()))
        by_name = {labels.name: labels for labels in label_sets}
        recording = self.recording
        saved = Saved(
            recording.details(),
            by_name,
            recording.extras.follow_corrections(),
            recording.extras.video(),
            recording.extras.ratings(),
        )
        if saved != self.saved:  # A new one makes the window draw and count everything again.
            self.saved = saved
