"""An open recording, as the window shows it: which labels, their analysis, and the corrections made to them."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from app.coding.analysing import Analysing
from app.coding.edits import Edits
from app.coding.frame_store import FrameStore
from decoder.events import Event
from decoder.scoring import match
from models.analysis import MODEL_LABELS, Analysis, analyse, detected, with_labels
from models.recognition.model import Model
from models.stress.baseline import StressOptions
from recorder.data.details import Details
from recorder.data.frames import Frames
from recorder.data.labels import CORRECTED, LabelSet, Role, counted
from recorder.data.recording import FollowCorrection, Recording, refollowed
from recorder.data.spans import FrameSpan
from recorder.errors import InputError

_REFRESH_S = 1.0
_ANALYSING = "Analysing"


class Review:
    """Once made, it belongs to one thread, which calls `poll` often."""

    def __init__(self, recording: Recording, model: Model, options: StressOptions, folder: Path) -> None:
        """What can't be written to is corrected in a copy in `folder`."""
        self.name, self.model, self.options = recording.name, model, options
        self.edits = Edits(recording, folder)
        options.applied_to(self.details)  # Another person's baseline is refused now.
        self.frames = FrameStore(self.recording, self.details.fps)
        self.frame_count = self.recording.frame_count()
        self.analysis: Analysis | None = None
        self._followed: Sequence[FollowCorrection] = ()  # When `analysis` was made.
        self.notices: list[str] = []
        self._analysing = Analysing(self.frames)
        self._origin = recording.origin
        self._saved = self.edits.saved
        self._refreshed_s = time.monotonic()
        self._note_the_copy()
        try:
            best = self.recording.counted_labels()
        except InputError as error:
            self.notices.append(str(error))
            best = next(reversed(self.label_sets.values()), None)
        # An archive is opened to see what the model makes of it, beside its own labels.
        if best is None or (best.role == Role.ARCHIVE and not best.is_editable and len(self.label_sets) == 1):
            self._label(save=False)
        else:
            self.shown = best.name
            self._recount("Reading")

    @property
    def recording(self) -> Recording:
        return self.edits.recording

    @property
    def details(self) -> Details:
        return self.edits.saved.details

    @property
    def label_sets(self) -> dict[str, LabelSet]:
        return self.edits.saved.label_sets

    @property
    def labels(self) -> LabelSet:
        if self.shown in self.label_sets and self.activity != _ANALYSING:
            return self.label_sets[self.shown]
        return LabelSet(self.shown, self.model.classes, self._analysing.found, self.model.hash, role=Role.ANALYSIS)

    @property
    def reference(self) -> LabelSet | None:
        """An archive's own labels, to lie beside the others."""
        return next((s for s in self.label_sets.values() if s.role == Role.ARCHIVE and s.name != self.shown), None)

    @property
    def activity(self) -> str:
        return self._analysing.activity

    @property
    def progress(self) -> float:
        return self._analysing.frames_done / max(self.frame_count, 1)

    @property
    def is_idle(self) -> bool:
        return self._analysing.is_idle and self._saved is self.edits.saved

    def frame(self, number: int) -> Frames:
        return refollowed(self.frames.at(number), self.edits.saved.follow)

    def poll(self) -> None:
        """Take in finished work and changes to the file. A failure in the background is raised here."""
        self._analysing.collect()
        if self._analysing.is_idle and time.monotonic() - self._refreshed_s > _REFRESH_S:
            self._refreshed_s = time.monotonic()
            self.edits.refresh()
        self._catch_up()

    def show(self, name: str) -> None:
        if not self.activity:
            self.shown = name
            self._recount()

    def analyse_again(self, model: Model) -> None:
        self._require_ready()
        self.model = model
        self._label(save=True)

    def event_over(self, label: str, span: FrameSpan) -> Event:
        """A person's event, with no confidence or delay of a model's."""
        clock = self.frames.clock
        first, last = sorted(min(max(number, 1), clock.last_number) for number in span)
        return Event(label, first, last, clock.time_at(first), clock.time_at(last))

    def exchange(self, old: Event | None, new: Event | None) -> None:
        base = self._base()
        if old and base.name != self.shown:
            old = next((base.events[index] for _, index in match([old], base.events, same_label=False)), None)
        self.edits.exchange(base.name, old, new)
        self._catch_up()

    def mark_reviewed(self, span: FrameSpan, is_reviewed: bool) -> None:
        self.edits.mark_reviewed(self._base().name, span, is_reviewed)
        self._catch_up()

    def describe(self, seen: Details, wanted: Details) -> None:
        self._require_ready()
        self.edits.describe(seen, wanted)
        self.options = StressOptions(trained=self.options.trained)  # Any baseline is now part of the details.
        self._catch_up()

    def follow(self, span: FrameSpan, tracking_id: int) -> None:
        """Follow another person over a stretch, and label them there."""
        base, correction = self._base(), FollowCorrection(*span, tracking_id)
        blocks = (refollowed(frames, [correction]) for frames in self.recording.frames())
        self._analysing.start(
            "Labelling the other person",
            partial(detected, self.model, blocks),
            partial(self.edits.follow, base.name, correction),
        )

    def close(self) -> None:
        self._analysing.close()

    def _require_ready(self) -> None:
        if self.activity:
            raise InputError(f"{self.activity} is under way. Corrections can begin when it ends.")
        if not self.frames.clock.frame_count:
            raise InputError(f"{self.name} has no frames to correct.")

    def _base(self) -> LabelSet:
        """The set that a correction applies to. A model's labels never take the place of an archive's own."""
        self._require_ready()
        if CORRECTED in self.label_sets and self.shown != CORRECTED:
            raise InputError("This recording already has corrections. Choose the corrected labels to go on with them.")
        labels, archive = self.labels, self.reference
        return archive if labels.is_by_model and archive and archive.class_labels == labels.class_labels else labels

    def _catch_up(self) -> None:
        before, saved = self._saved, self.edits.saved
        if saved is before or self.activity:
            return
        self._saved = saved
        was, now = before.label_sets.get(CORRECTED), saved.label_sets.get(CORRECTED)
        if now and now != was:
            self.shown = CORRECTED
        elif was and self.shown not in saved.label_sets:
            self.shown = str(was.based_on)
        self._note_the_copy()
        self._recount()

    def _note_the_copy(self) -> None:
        if self._origin != self.recording.origin:
            self._origin = self.recording.origin
            self.notices.append(f"The corrections to {self.name} are kept in {self._origin}")

    def _label(self, *, save: bool) -> None:
        self.shown = f"{MODEL_LABELS} {self.model.hash[:8]}"

        def then(analysis: Analysis) -> None:
            self._take(self.edits.saved.follow, analysis)
            self.edits.add_analysis(replace(analysis.labels, name=self.shown), analysis.clock.last_number, save=save)
            self._saved = self.edits.saved

        self._analysing.start(_ANALYSING, partial(analyse, self.recording, self.model, self.options), then)

    def _recount(self, activity: str = "") -> None:
        """Bring the counts and the stress trace in line with the labels shown."""
        labels = counted(list(self.label_sets.values()), self.shown) if self.shown in self.label_sets else None
        # Finding the postures again after each correction would be slow, and they change only with whom is followed.
        postures = self.analysis.postures if self.analysis and self._followed == self.edits.saved.follow else None
        count = partial(with_labels, self.recording, labels or self.labels, self.model, self.options, postures=postures)
        self._analysing.start(activity, count, partial(self._take, self.edits.saved.follow))

    def _take(self, followed: Sequence[FollowCorrection], analysis: Analysis) -> None:
        self.analysis = analysis
        self._followed = followed
