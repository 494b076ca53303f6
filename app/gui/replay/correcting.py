"""The commands that correct a recording, from the keyboard, the menus and the timeline."""

from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QInputDialog, QWidget

from app.coding.review import Review
from app.gui.replay.details_dialog import DetailsDialog
from app.gui.replay.timeline_editor import TimelineEditor
from app.gui.widgets import action, confirm
from app.live.health import clock_text
from decoder.events import Event
from recorder.data.spans import FrameSpan
from recorder.errors import InputError

_NEW_EVENT_S = 1.5


class Correcting:
    def __init__(self, page: QWidget, timeline: TimelineEditor) -> None:
        self._page, self._timeline = page, timeline
        self.review: Review | None = None
        timeline.redrawn.connect(self._redraw)
        item, keys = partial(action, page), QKeySequence.StandardKey
        self.undo = item("Undo", "Take back the last correction", keys.Undo, lambda: self._open.edits.undo())
        self.redo = item("Redo", "Make it again", keys.Redo, lambda: self._open.edits.redo())
        self.accept = item("Accept", "The selected event is right as it is", "A", self._amend)
        self.relabel = item("Relabel…", "Give the selected event another class", "L", self._relabel)
        self.start_here = item("Start event here", "Move its start to the playhead", "[", partial(self._cut, "start_s"))
        self.end_here = item("End event here", "Move its end to the playhead", "]", partial(self._cut, "end_s"))
        self.delete = item("Delete", "Delete the selected event", "Del", self._delete)
        self.add = item("Add event…", "Add an event over the selected stretch, or at the playhead", "E", self._add)
        self.range_from = item("Select from here", "Start the stretch at the playhead", "I", partial(self._extend, 0))
        self.range_to = item("Select to here", "End the stretch at the playhead", "O", partial(self._extend, 1))
        self.select_all = item("Select all", "Select the whole recording", "Ctrl+A", timeline.select_all)
        review, unreview = partial(self._mark, True), partial(self._mark, False)
        self.reviewed = item("Mark reviewed", "Every gesture in the selected stretch is labelled rightly", "R", review)
        self.unreviewed = item("Mark not reviewed", "Keep the selected stretch out of training", "Shift+R", unreview)
        self.details = item("Phases and participant…", "Phases, conditions, code and notes", "Ctrl+I", self._describe)
        self._on_event = (self.accept, self.relabel, self.start_here, self.end_here, self.delete)
        self._on_range = (self.reviewed, self.unreviewed)
        self.groups = (
            (self.undo, self.redo),
            (*self._on_event, self.add),
            (self.range_from, self.range_to, self.select_all, *self._on_range),
            (self.details,),
        )
        timeline.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        timeline.addActions([*self._on_event, self.add, *self._on_range])

    @property
    def _open(self) -> Review:
        assert self.review is not None  # The commands are disabled without one.
        return self.review

    def update(self, is_blind: bool) -> None:
        review = self.review
        is_ready = review is not None and not review.activity and not is_blind
        needs = dict.fromkeys(self._on_event, bool(self._timeline.selected))
        needs |= dict.fromkeys(self._on_range, bool(self._timeline.range_s))
        needs |= {self.undo: review.edits.can_undo, self.redo: review.edits.can_redo} if review else {}
        for command in chain(*self.groups):
            command.setEnabled(is_ready and needs.get(command, True))

    def follow(self, tracking_id: int) -> None:
        timeline = self._timeline
        start_s, end_s = timeline.range_s or (timeline.playhead_s, timeline.duration_s)
        question = f"Follow and label this person from {clock_text(start_s)} to {clock_text(end_s)}?"
        question += " Any corrections there are set aside, and come back if you follow the other person again."
        if confirm(self._page, question, "Follow them"):
            self._open.follow(self._span(start_s, end_s), tracking_id)

    def _span(self, start_s: float, end_s: float) -> FrameSpan:
        clock = self._open.frames.clock
        return clock.number_at(start_s), clock.number_at(end_s)

    def _redraw(self, old: Event | None, label: str, start_s: float, end_s: float) -> None:
        if label not in self._open.labels.class_labels:
            raise InputError(f"{label} is not a class of these labels. Choose the archive's labels to correct those.")
        new = self._open.event_over(label, self._span(start_s, end_s))
        self._open.exchange(old, new)
        self._timeline.select(new)

    def _amend(self, **changes: Any) -> None:
        if old := self._timeline.selected:
            new = replace(old, **changes)
            self._redraw(old, new.label, new.start_s, new.end_s)

    def _cut(self, edge: str) -> None:
        self._amend(**{edge: self._timeline.playhead_s})

    def _delete(self) -> None:
        self._open.exchange(self._timeline.selected, None)

    def _relabel(self) -> None:
        if (old := self._timeline.selected) and (label := self._ask_class(old.label)):
            self._amend(label=label)

    def _add(self) -> None:
        timeline = self._timeline
        if label := self._ask_class(timeline.range_label):
            self._redraw(None, label, *(timeline.range_s or (timeline.playhead_s, timeline.playhead_s + _NEW_EVENT_S)))
            timeline.set_range(None)

    def _ask_class(self, current: str | None) -> str | None:
        labels = [gesture.label for gesture in self._open.labels.classes]
        names = [f"{gesture.label}: {gesture.name}" for gesture in self._open.labels.classes]
        name, is_chosen = QInputDialog.getItem(
            self._page, "Gesture", "Class:", names, labels.index(current) if current in labels else 0, False
        )
        return labels[names.index(name)] if is_chosen else None

    def _extend(self, edge: int) -> None:
        timeline = self._timeline
        edges = list(timeline.range_s or (0.0, timeline.duration_s))
        edges[edge] = timeline.playhead_s
        timeline.set_range((edges[0], edges[1]))

    def _mark(self, is_reviewed: bool) -> None:
        if range_s := self._timeline.range_s:
            self._open.mark_reviewed(self._span(*range_s), is_reviewed)
            self._timeline.set_range(None)

    def _describe(self) -> None:
        review, timeline = self._open, self._timeline
        seen = review.details  # Another window may change them while the dialog is open.
        dialog = DetailsDialog(
            self._page, review.options.applied_to(seen), timeline.range_s or (0.0, timeline.duration_s)
        )
        if dialog.exec():
            review.describe(seen, dialog.details())
