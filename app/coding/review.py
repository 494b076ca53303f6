"""An open recording: its labels, its corrections, and the background work that keeps them saved and counted."""

import os
import queue
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from app.coding import corrections
from app.coding.corrections import Draft, FrameSpan
from app.coding.frame_store import FrameStore
from app.live.origins import free_path
from decoder.events import Event
from models.analysis import MODEL_LABELS, Analysis, analyse, with_labels
from models.recognition.model import Model
from models.stress.baseline import StressOptions
from recorder.data.details import Details
from recorder.data.frames import Frames
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.session.editing import copy_to_session, save_corrections, save_label_set
from recorder.session.reader import Session, refollowed
from recorder.session.rows import CORRECTED, FollowCorrection

ARCHIVE_LABELS = "archive"


class Review:
    """Its methods are for one thread, and return at once. Saving has a thread of its own, so it never queues."""

    def __init__(self, recording: Recording, model: Model, options: StressOptions, folder: Path) -> None:
        """Reads only the details. A corrected archive is saved as a new session in `folder`."""
        self.recording, self.name, self.model, self.options = recording, recording.name, model, options
        self.draft = Draft(recording.details())
        self.stored: dict[str, LabelSet] = {}
        if isinstance(recording, Session):
            self.stored = recording.label_sets()
            self.draft = Draft(self.draft.details, self.stored.pop(CORRECTED, None), recording.follow_corrections())
        options.applied_to(self.draft.details)  # Another person's baseline is refused now.
        best = recording.best_labels() if isinstance(recording, Session) else None
        self.shown = best.name if best else MODEL_LABELS
        self.frames = FrameStore(recording, self.draft.details.fps)
        self.frame_count = 0
        self.analysis: Analysis | None = None
        self.activity, self.progress = "Reading", 0.0
        self.notices: queue.SimpleQueue[str] = queue.SimpleQueue()
        self.problems: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._folder, self._saved = folder, self.draft
        self._past: list[Draft] = []
        self._future: list[Draft] = []
        self._uncorrected = self.shown  # Where undoing the first correction leads back to.
        self._is_closed = False
        self._recounts = 0
        self._saver, self._worker = ThreadPoolExecutor(1, "saving"), ThreadPoolExecutor(1, "analysing")
        self._saving: Future[None] = self._saver.submit(lambda: None)
        self._working = self._submit(self._worker, self._load)

    @property
    def label_sets(self) -> dict[str, LabelSet]:
        return self.stored | ({CORRECTED: self.draft.labels} if self.draft.labels else {})

    @property
    def labels(self) -> LabelSet:
        return self.label_sets.get(self.shown) or LabelSet(self.shown, self.model.classes, (), self.model.hash, ())

    @property
    def reference(self) -> LabelSet | None:
        """An archive's own labels, to lie beside the others."""
        return self.stored.get(ARCHIVE_LABELS) if self.shown != ARCHIVE_LABELS else None

    @property
    def is_idle(self) -> bool:
        return self._working.done() and self._saving.done()

    @property
    def is_saved(self) -> bool:
        return self._saved is self.draft

    @property
    def can_undo(self) -> bool:
        return bool(self._past) and not self.activity

    @property
    def can_redo(self) -> bool:
        return bool(self._future) and not self.activity

    def frame(self, number: int) -> Frames:
        return refollowed(self.frames.at(number), self.draft.follow)

    def show(self, name: str) -> None:
        self.shown = name
        self._recount()

    def analyse_again(self, model: Model) -> None:
        self._require_ready()
        self.model, self.activity = model, "Analysing"
        self._working = self._submit(self._worker, self._label)

    def exchange(self, old: Event | None, new: Event | None) -> None:
        self._change(replace(self.draft, labels=corrections.exchanged(self._editable(), old, new)))

    def mark_reviewed(self, span: FrameSpan, is_reviewed: bool) -> None:
        mark = corrections.with_reviewed if is_reviewed else corrections.without_reviewed
        self._change(replace(self.draft, labels=mark(self._editable(), span)))

    def describe(self, details: Details) -> None:
        self._require_ready()
        self.options = StressOptions(trained=self.options.trained)  # Any baseline is now part of the details.
        self._change(replace(self.draft, details=details))

    def follow(self, span: FrameSpan, tracking_id: int) -> None:
        """Follow another person over a stretch, and label them there."""
        labels = corrections.relabelled_stretch(self._editable(), span, ())
        self._change(
            replace(self.draft, labels=labels, follow=(*self.draft.follow, FollowCorrection(*span, tracking_id)))
        )
        self.activity = "Labelling the other person"

        def relabel() -> None:
            self._saving.result()
            detected = analyse(self.recording, self.model, watch=self._watch).labels.events
            self._show_draft(replace(self.draft, labels=corrections.relabelled_stretch(labels, span, detected)))

        self._working = self._submit(self._worker, relabel)

    def undo(self) -> None:
        if self.can_undo:
            self._future.append(self.draft)
            self._show_draft(self._past.pop())

    def redo(self) -> None:
        if self.can_redo:
            self._past.append(self.draft)
            self._show_draft(self._future.pop())

    def finish_saving(self) -> bool:
        """Wait for the corrections to be on disk, trying once more if a save failed."""
        self._submit(self._saver, self._save).result()
        return self.is_saved

    def close(self) -> None:
        self._is_closed = True
        self._worker.shutdown(wait=False, cancel_futures=True)
        self._saver.shutdown(wait=False)

    def _require_ready(self) -> None:
        if self.activity:
            raise InputError(f"{self.activity} is under way. Corrections can begin when it ends.")
        if not self.frames.clock.frame_count:
            raise InputError(f"{self.name} has no frames to correct.")

    def _editable(self) -> LabelSet:
        self._require_ready()
        if self.draft.labels and self.shown != CORRECTED:
            raise InputError("This recording already has corrections. Choose the corrected labels to go on with them.")
        return replace(self.labels, name=CORRECTED, reviewed=self.labels.reviewed or ())

    def _change(self, draft: Draft) -> None:
        if self.shown != CORRECTED:
            self._uncorrected = self.shown
        self._past.append(self.draft)
        self._future.clear()
        self._show_draft(draft)

    def _show_draft(self, draft: Draft) -> None:
        if draft.labels is not self.draft.labels:
            self.shown = CORRECTED if draft.labels else self._uncorrected
        self.draft = draft
        self._saving = self._submit(self._saver, self._save)
        self._recount()

    def _save(self) -> None:
        if (draft := self.draft) is self._saved:
            return
        session = self._own_session()
        if session is None:
            path = free_path(self._folder, self.name, draft.details.kind)
            self.recording = session = copy_to_session(self.recording, list(self.stored.values()), path)
            self.notices.put(f"Corrections are saved in a new session, {path}")
        save_corrections(session, draft.details, draft.labels, draft.follow)
        self._saved = draft

    def _own_session(self) -> Session | None:
        recording = self.recording
        if isinstance(recording, Session) and not recording.file.inside and os.access(recording.file.path, os.W_OK):
            return recording
        return None

    def _load(self) -> None:
        if isinstance(self.recording, Session):
            self.frame_count = self.recording.frame_count()
        else:
            self.frames.add(next(self.recording.frames()))  # Something to look at while the rest is counted.
            self.frame_count = self.recording.frame_count()
            try:
                self.stored = {labels.name: labels for labels in filter(None, [self.recording.labels()])}
            except InputError as error:
                self.problems.put(f"Its own labels are left out. {error}")
        if self.shown in self.label_sets:
            self.analysis = with_labels(self.recording, self.labels, self.model, self.options, self._watch)
        else:
            self.activity = "Analysing"
            self._label()

    def _label(self) -> None:
        self._saving.result()
        name = self.shown = f"{MODEL_LABELS} {self.model.hash[:8]}"
        blank = LabelSet(name, self.model.classes, (), self.model.hash, ())
        others = {key: labels for key, labels in self.stored.items() if key != name}

        def watch(frames: Frames, events: Sequence[Event]) -> None:
            self._watch(frames, events)
            self.stored = others | {name: replace(blank, events=tuple(events))}

        analysis = analyse(self.recording, self.model, self.options, watch)
        self.stored = others | {name: replace(blank, events=analysis.labels.events)}
        self.analysis = replace(analysis, labels=self.stored[name])
        if session := self._own_session():
            self._saver.submit(save_label_set, session, self.stored[name]).result()

    def _recount(self) -> None:
        """Bring the stress trace in line with the labels shown. A newer request cancels an older one."""
        self._recounts = request = self._recounts + 1

        def stop_if_stale(*_: object) -> None:
            if self._is_closed or request != self._recounts:
                raise CancelledError

        def recount() -> None:
            self._saving.result()
            stop_if_stale()
            self.analysis = with_labels(self.recording, self.labels, self.model, self.options, stop_if_stale)

        self._working = self._worker.submit(self._guarded, recount)

    def _watch(self, frames: Frames, _: Sequence[Event]) -> None:
        if self._is_closed:
            raise CancelledError
        self.frames.add(frames)
        self.progress = int(frames["number"][-1]) / max(self.frame_count, 1)

    def _submit(self, executor: ThreadPoolExecutor, work: Callable[[], None]) -> Future[None]:
        def run() -> None:
            self._guarded(work)
            if executor is self._worker:
                self.activity = ""

        return executor.submit(run)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except CancelledError:
            pass
        except Exception as error:  # A failure in any thread reaches the user.
            self.problems.put(str(error) if isinstance(error, InputError) else f"{self.name}: {error!r}")
