"""An open recording, as the window shows it: which labels, their analysis, and the corrections made to them."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import is_
from pathlib import Path

from app.coding.coder import UNNAMED, Coder, blank_set, neutral_details, neutral_name
from app.coding.derived_labels import EFFECTIVE, DerivedLabels
from app.coding.frame_store import FrameStore
from app.coding.history import EditHistory
from app.coding.recount import Recounter
from app.coding.review_queue import ReviewQueue
from app.coding.worker import Worker
from app.coding.writable_copy import news_of_copies
from decoder.events import Event
from decoder.scoring import match
from models.analysis import MODEL_LABELS, Analysis, PreparedRecording, detected
from models.recognition.model import Model
from models.stress.baseline import StressOptions
from recorder.data.details import Details, Marker
from recorder.data.frames import Frames
from recorder.data.labels.classes import GestureClass
from recorder.data.labels.coders import Coding
from recorder.data.labels.decisions import with_correction, with_note
from recorder.data.labels.effective import effective_labels, resolve
from recorder.data.labels.label_set import AGREED, LabelSet, Role
from recorder.data.measures import FollowCorrection
from recorder.data.recording import Recording, refollowed
from recorder.data.spans import FRAMES, FrameSpan, merged, shared, subtracted
from recorder.data.text import storable
from recorder.errors import InputError

_REFRESH_S = 1.0
_UNNAMED_CONFLICT = "Two copies of this recording must be merged. Tell whoever runs the study before you code it."
_ANALYSING = "Analysing"


class Review:
    """Once made, it belongs to one thread, which calls `poll` often."""

    def __init__(
        self, recording: Recording, model: Model, options: StressOptions, folder: Path, coder: Coder = UNNAMED
    ) -> None:
        """What can't be written to is corrected in a copy in its study, or else in `folder`."""
        self.coder = coder
        self.model = model
        self.name = neutral_name(recording) if coder.is_blind else recording.name
        self.options = StressOptions() if coder.is_blind else options
        self.history = EditHistory(recording, folder)
        self.options.applied_to(self.details)  # Another person's baseline is refused now.
        self.notices: list[str] = []
        self._origin = recording.origin
        self._refreshed_s = time.monotonic()
        self._queue: tuple[tuple[object, ...], ReviewQueue] | None = None
        self._views: DerivedLabels | None = None
        self._follows_effective = False  # So that another window's work changes what is shown, as it does an export.
        self._is_sighted = not coder.is_blind or coder.has_seen
        self._begin()
        conflict, later_work = news_of_copies(self.recording)
        self._conflict = conflict and _UNNAMED_CONFLICT if coder.is_blind else conflict  # Until it is reported.
        if later_work and not coder.is_blind:
            self.notices.append(later_work)
        self._check_blinding()

    def _begin(self) -> None:
        self.frames = FrameStore(self.recording, self.details.fps)
        self.frame_count = self.recording.frame_count()
        self._worker = Worker(self.frames)
        self._counting = Recounter(self.history, self.frames, self._worker)
        self._saved = self.history.saved
        self._note_the_copy()
        if (first := self._first_shown()) is None:
            self._label(save=False)
        else:
            self.shown = first
            self._follows_effective = not self.coder.name and first == self.views.effective_name
            self._prepare("Reading")

    @property
    def recording(self) -> Recording:
        return self.history.recording

    @property
    def analysis(self) -> Analysis | None:
        """Of the labels shown. None until the recording has been read."""
        return self._counting.analysis

    @property
    def details(self) -> Details:
        details = self.history.saved.details
        return neutral_details(details) if self.coder.is_blind else details

    @property
    def label_sets(self) -> dict[str, LabelSet]:
        """Those that the coder may see, with their own even before its first edit if it starts from nothing."""
        stored, name = self.history.saved.label_sets, self.own_name
        if not self.coder.starts_blank:
            return stored
        own = stored.get(name) or blank_set(name, stored, self.model.classes, self.frame_count)
        if self.coder.is_blind and own.based_on is not None:
            raise InputError(f"{name} began this recording from other labels, so it can't be coded blind.")
        return {name: own} if self.coder.is_blind else stored | {name: own}

    @property
    def views(self) -> DerivedLabels:
        """What follows from the stored sets together. A blind coder is shown none of it."""
        if self._views is None or self._views.saved is not self.history.saved:
            self._views = DerivedLabels(self.history.saved, self.recording.frame_count(), self.recording.primary_coder)
        return self._views

    @property
    def choices(self) -> dict[str, LabelSet]:
        """All that can be shown, by name: the sets, and the agreed and effective labels that follow from them."""
        return self.label_sets if self.coder.is_blind else self.label_sets | self.views.computed

    @property
    def own_name(self) -> str:
        return self.coder.set_name(self.history.saved.label_sets)

    @property
    def is_recorded_as_blind(self) -> bool:
        own = self.history.saved.label_sets.get(self.own_name)
        return not self._is_sighted and (own is None or own.is_blind)

    @property
    def would_end_blinding(self) -> bool:
        """Whether an edit to the labels shown would cost them their record of being blind."""
        return self._is_sighted and self.labels.name == self.own_name and self.labels.is_blind

    @property
    def queue(self) -> ReviewQueue:
        labels = self.labels
        key = (labels.events, self.history.saved, self.shown)
        if self._queue is None or not all(map(is_, key, self._queue[0])):
            start = self.label_sets.get(labels.based_on or "") if labels.is_editable else labels
            self._queue = (key, ReviewQueue(labels, start.events if start else (), fps=self.details.fps))
        return self._queue[1]

    @property
    def labels(self) -> LabelSet:
        choices = self.choices if self.shown in (AGREED, EFFECTIVE) else self.label_sets
        if self.shown in choices and self.activity != _ANALYSING:
            return choices[self.shown]
        return LabelSet(self.shown, self.model.classes, self._worker.found, self.model.hash, role=Role.ANALYSIS)

    def labels_to_export(self) -> LabelSet:
        """Return the labels shown as an export counts them. An open dispute is refused, as it is there."""
        if self.shown not in self.choices:
            return self.labels
        name = None if self.shown == EFFECTIVE else self.shown
        label_sets, views = list(self.label_sets.values()), self.views
        return effective_labels(label_sets, views.frame_count, name, views.primary_coder) or self.labels

    @property
    def reference(self) -> LabelSet | None:
        """An archive's own labels, to lie beside the others."""
        shown = self.labels.name
        return next((s for s in self.label_sets.values() if s.role == Role.ARCHIVE and s.name != shown), None)

    @property
    def activity(self) -> str:
        return self._worker.activity

    @property
    def progress(self) -> float:
        return self._worker.frames_done / max(self.frame_count, 1)

    @property
    def is_idle(self) -> bool:
        return self._worker.is_idle and self._saved is self.history.saved

    def frame(self, number: int) -> Frames:
        return refollowed(self.frames.at(number), self.history.saved.follow)

    def poll(self) -> None:
        """Take in finished work and changes to the file. A failure in the background is raised here."""
        self._worker.collect()
        now_s = time.monotonic()
        if self._worker.is_idle and now_s - self._refreshed_s > _REFRESH_S:
            self._refreshed_s = now_s
            self.history.refresh()
        self._catch_up()

    def report(self, fail: Callable[[str], None], notify: Callable[[str], None]) -> None:
        """Poll, and pass on whatever the user must be told."""
        try:
            self.poll()
        except InputError as error:
            fail(str(error))
        if self._conflict:
            fail(self._conflict)
            self._conflict = ""
        while self.notices:
            notify(self.notices.pop(0))

    def show(self, name: str) -> None:
        if not self.activity and name in self.choices:
            self.shown = name
            self._follows_effective = name == EFFECTIVE
            self._recount()

    def analyse_again(self, model: Model) -> None:
        self.require_sighted()
        self.model = model
        self._label(save=True)

    def event_over(self, label: str, span: FrameSpan) -> Event:
        """A person's event, with no confidence or delay of a model's."""
        clock = self.frames.clock
        first, last = sorted(min(max(number, 1), clock.last_number) for number in span)
        return Event(label, first, last, clock.time_at(first), clock.time_at(last))

    def exchange(self, old: Event | None, new: Event | None) -> None:
        coding = self._coding()
        if coding.name == AGREED:
            spans = merged(((event.start_frame, event.end_frame) for event in (old, new) if event), FRAMES)
            self._correct_agreed(old, new, subtracted(spans, self.queue.spared_by(old, new), FRAMES))
            return
        edited = self.label_sets.get(coding.name) or self.label_sets.get(str(coding.based_on)) or self.labels
        if old and self.shown != edited.name and old not in edited.events:
            old = next((edited.events[index] for _, index in match([old], edited.events, same_label=False)), None)
        queue = self.queue if self.shown == edited.name else ReviewQueue(edited, fps=self.details.fps)
        self.history.exchange(coding, old, new, queue.spared_by(old, new))
        self._catch_up()

    def note(self, event: Event, seen: str, wanted: str) -> None:
        coding = self._coding()
        if coding.name == AGREED:
            stored, agreed = self.views.decisions()
            self.history.settle(stored, with_note(agreed, event, storable(wanted)))
        elif self.labels.name in (coding.name, coding.based_on):
            self.history.note(coding, event, seen, wanted)
        else:
            raise InputError(f"Corrections here begin from the {coding.based_on} labels. Choose those to add a note.")
        self._catch_up()

    def mark_reviewed(self, span: FrameSpan, is_reviewed: bool) -> None:
        self._mark_reviewed([span], is_reviewed)

    def add_class(self, gesture: GestureClass) -> None:
        self.history.add_class(self._coding(), gesture)
        self._catch_up()

    def mark_watched(self, spans: Sequence[FrameSpan]) -> None:
        """Mark these frames as reviewed, apart from any event there that is still to be judged."""
        own = self.label_sets.get(self.labels.name) if self.labels.role == Role.CODING else None
        queue = ReviewQueue(own, fps=self.details.fps) if own and self.shown == EFFECTIVE else self.queue
        known = (*queue.unchecked_spans(), *queue.labels.reviewed_for_every_class())
        self._mark_reviewed(subtracted(spans, known, FRAMES), True)

    def _mark_reviewed(self, spans: Sequence[FrameSpan], is_reviewed: bool) -> None:
        coding = self._coding()
        if coding.name == AGREED and is_reviewed:
            self._correct_agreed(None, None, spans)
            return
        if coding.name == AGREED and any(shared(spans, one.reviewed, FRAMES) for one in self.views.coders):
            raise InputError("A coder has reviewed that stretch, and only they can take it back, in their own labels.")
        self.history.mark_reviewed(coding, spans, is_reviewed)
        self._catch_up()

    def _correct_agreed(self, old: Event | None, new: Event | None, spans: Sequence[FrameSpan]) -> None:
        stored, agreed = self.views.decisions()
        self.history.settle(stored, with_correction(agreed, self.labels, old, new, spans))
        self._catch_up()

    def describe(self, seen: Details, wanted: Details) -> None:
        self.require_sighted()
        self.history.describe(seen, wanted)
        self.options = StressOptions(trained=self.options.trained)  # Any baseline is now part of the details.
        self._catch_up()

    def exchange_marker(self, old: Marker | None, new: Marker | None) -> None:
        self.require_sighted()
        seen, wanted = (replace(self.details, markers=(marker,) if marker else ()) for marker in (old, new))
        self.history.describe(seen, wanted)
        self._catch_up()

    def follow(self, span: FrameSpan, tracking_id: int) -> None:
        """Follow another person over a stretch, and label them there."""
        coding = self._coding()
        correction = FollowCorrection(*span, tracking_id)
        self._counting.forget_job()
        self._worker.start(
            "Labelling the other person",
            partial(detected, self.model, blocks),
            partial(self.history.follow, coding, correction),
        )

    def close(self) -> None:
        self._worker.close()

    def require_sighted(self) -> None:
        if self.coder.is_blind:
            raise InputError("That is not possible while coding blind.")
        self._require_ready()

    def _require_ready(self) -> None:
        if self.activity:
            raise InputError(f"{self.activity} is under way. Corrections can begin when it ends.")
        if not self.frames.clock.frame_count:
            raise InputError(f"{self.name} has no frames to correct.")

    def _first_shown(self) -> str | None:
        """Return the name of a named coder's own labels, or else of those that count. None if the model must label."""
        label_sets = self.label_sets
        if self.coder.name:
            newest = (one.name for one in reversed(label_sets.values()) if one.is_by_model and not one.holes)
            return self.own_name if self.own_name in label_sets else next(newest, None)
        try:
            self.recording.label_sets()
        except InputError as error:
            self.notices.append(str(error))
        best, disputes, _ = self.views.effective
        if disputes:
            self.notices.append(
                f"The coders disagree in {len(disputes)} places, which count for nothing until they are settled."
                if len(disputes) > 1
                else "The coders disagree in one place, which counts for nothing until it is settled."
            )
            if self.own_name in label_sets:
                return self.own_name
        # An archive is opened to see what the model makes of it, beside its own labels.
        is_bare_archive = best and best.role == Role.ARCHIVE and not best.is_editable and len(label_sets) == 1
        return None if is_bare_archive else self.views.effective_name

    def _check_blinding(self) -> None:
        own = self.history.saved.label_sets.get(self.own_name)
        if self.coder.name:
            if self._is_sighted:
                self.history.lift_blinding(self.own_name)
            self._is_sighted = self._is_sighted or self.recording.was_seen_by(self.own_name)
        if own and own.is_blind:
            if self._is_sighted:
                self.notices.append(f"{own.name}'s labels stay recorded as blind only while they are left as they are.")
        elif self.coder.is_blind and not self.is_recorded_as_blind:
            self.notices.append(f"{self.coder.name} may have seen the rest before, so this is not recorded as blind.")

    def _coding(self) -> Coding:
        self._require_ready()
        return self.coder.coding(self.labels, self.label_sets)

    def _catch_up(self) -> None:
        before, saved = self._saved, self.history.saved
        if saved is before or self.activity:
            return
        self._saved = saved
        self._refreshed_s = time.monotonic()
        was, now = before.label_sets.get(self.own_name), saved.label_sets.get(self.own_name)
        if now and now != was:
            self.shown, self._follows_effective = now.name, False
        elif was and self.shown not in self.choices:
            self.shown = was.based_on or self.own_name
        elif self._follows_effective or (self.shown in (AGREED, EFFECTIVE) and self.shown not in self.choices):
            self.shown = self.views.effective_name or self.shown
        self._note_the_copy()
        self._recount()
        if self._counting.needs_preparing(self.options):
            self._prepare()

    def _note_the_copy(self) -> None:
        if self._origin != self.recording.underlying.origin:
            self._origin = self.recording.underlying.origin
            place = "a copy" if self.coder.is_blind else self._origin
            self.notices.append(f"The corrections to {self.name} are kept in {place}")

    def _label(self, *, save: bool) -> None:
        self.shown, self._follows_effective = f"{MODEL_LABELS} {self.model.hash[:8]}", False

        def then(prepared: PreparedRecording) -> None:
            assert prepared.found is not None
            last_frame = prepared.observed.clock.last_number
            self.history.add_analysis(replace(prepared.found, name=self.shown), last_frame, save=save)
            self._saved = self.history.saved
            self._recount()

        self._counting.lay(_ANALYSING, self.model, self.options, then, afresh=True)

    def _prepare(self, activity: str = "") -> None:
        self._counting.lay(activity, self.model, self.options, lambda _: self._recount())

    def _recount(self) -> None:
        """Bring the counts and the stress trace in line with the labels shown."""
        labels = self.labels
        if self.coder.is_blind:  # Only for the frames' times and what is in view.
            labels = replace(labels, events=())
        elif (effective := self.views.effective.labels) and effective.name == self.shown != AGREED:
            labels = effective
        elif self.shown in self.label_sets and self.shown != AGREED:
            labels = resolve(list(self.label_sets.values()), self.views.frame_count, self.shown).labels or labels
        self._counting.count(labels)
