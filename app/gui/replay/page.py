"""Replaying a recording."""

from collections.abc import Sequence
from operator import is_

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QComboBox, QProgressBar, QSlider, QWidget

from app.coding.playback import SPEEDS, Playback
from app.coding.review import Review
from app.gui.replay.correcting import Correcting
from app.gui.replay.timeline_editor import TimelineEditor
from app.gui.views.lanes import TimelineContents, compared, lanes_of
from app.gui.views.stage import Stage
from app.gui.widgets import AMBER, Banner, Text, action, button, column, row
from app.live.health import clock_text
from models.measures.coverage import Coverage
from recorder.data.frames import NOBODY, Frames
from recorder.data.recording import Recording
from recorder.data.spans import seconds_in
from recorder.errors import InputError

_SLIDER_STEPS_PER_S = 10
_NO_DATA_S = 0.5


class ReplayPage(QWidget):
    noticed = pyqtSignal(str)
    failed = pyqtSignal(str)
    sample_chosen = pyqtSignal(int)

    def __init__(self) -> None:
        super().__init__()
        self.review: Review | None = None
        self.playback = Playback()
        self.timeline = TimelineEditor()
        self.stage = Stage(self.timeline)
        self.correcting = Correcting(self, self.timeline)
        self._contents_key: tuple[object, ...] = ()
        self._comparison = ""
        self.timeline.sought.connect(self.seek)
        self.stage.skeleton.picked.connect(self.correcting.follow)

        self.play = action(self, "Play", "Play or pause", "Space", self._toggle)
        self.back = action(self, "◀ Frame", "Step back", "Left", lambda: self._step(-1))
        self.forward = action(self, "Frame ▶", "Step forward", "Right", lambda: self._step(1))
        self.previous = action(self, "◀ Event", "Select the previous event", "P", lambda: self._jump(-1))
        self.next = action(self, "Event ▶", "Select the next event", "N", lambda: self._jump(1))
        zoom_in = action(self, "Zoom in", "Show less time", "+", lambda: self.timeline.zoom(0.5, self.playback.time_s))
        zoom_out = action(self, "Zoom out", "Show more time", "-", lambda: self.timeline.zoom(2, self.playback.time_s))
        self.commands = (self.play, self.back, self.forward, self.previous, self.next, zoom_in, zoom_out)
        self.samples = _choice("Sample")
        self.label_sets = _choice("Which labels to show and export")
        self.speed = _choice("Speed")
        self.samples.activated.connect(self.sample_chosen)
        self.label_sets.textActivated.connect(lambda name: self.review.show(name) if self.review else None)
        self.speed.addItems([f"{speed:g}×" for speed in SPEEDS])
        self.speed.activated.connect(lambda index: self.set_speed(SPEEDS[index]))
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._clock = Text(wrap=False)
        self._progress = QProgressBar()
        self._slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._slider.actionTriggered.connect(lambda _: self.seek(self._slider.sliderPosition() / _SLIDER_STEPS_PER_S))
        self._progress.setFixedWidth(260)
        self._mark_banner = Banner(AMBER)
        self.set_speed(1.0)

        play_button = button(self.play)
        play_button.setMinimumWidth(70)
        transport = [play_button, *map(button, (self.back, self.forward, self.previous, self.next)), self.speed]
        edits = self.correcting
        tools = (edits.accept, edits.relabel, edits.delete, edits.add, edits.reviewed, edits.undo, edits.details)
        top = row(self.samples, Text("Labels", wrap=False), self.label_sets, self._progress, None, *map(button, tools))
        bottom = row(*transport, self._slider, self._clock, stretch=self._slider)
        self.setLayout(column(self._mark_banner, top, self.stage, bottom, stretch=self.stage))

    def set_speed(self, speed: float) -> None:
        self.playback.speed = min(max(speed or SPEEDS[-1], SPEEDS[0]), SPEEDS[-1])
        self.speed.setCurrentIndex(min(range(len(SPEEDS)), key=lambda index: abs(SPEEDS[index] - self.playback.speed)))

    def list_samples(self, recordings: Sequence[Recording], index: int) -> None:
        self.samples.clear()
        self.samples.addItems([recording.name for recording in recordings])
        self.samples.setCurrentIndex(index)
        self.samples.setVisible(len(recordings) > 1)

    def attach(self, review: Review | None) -> None:
        self.review = self.correcting.review = review
        self.playback.play(False)
        self.playback.time_s = 0.0
        self.timeline.select(None)
        self.timeline.set_range(None)
        for command in self.commands:
            command.setEnabled(review is not None)
        self.correcting.update(self.stage.is_blind)
        if review:
            self._mark_banner.say(review.details.kind.mark)
            self.timeline.duration_s = 0.0
            self.refresh()

    def seek(self, time_s: float) -> None:
        if self.review:
            self.playback.time_s = min(max(time_s, 0.0), self.review.frames.clock.duration_s)

    def refresh(self) -> None:
        if (review := self.review) is None:
            return
        try:
            review.poll()
        except InputError as error:
            self.failed.emit(str(error))
        while review.notices:
            self.noticed.emit(review.notices.pop(0))
        clock = review.frames.clock
        self._fit(max(review.frame_count / clock.fps if review.activity else 0, clock.duration_s, 1.0))
        self.playback.tick(clock.duration_s, is_complete=not review.activity)
        time_s = self.playback.time_s
        frame = review.frame(clock.number_at(time_s))
        if len(frame) and time_s - frame["time_s"][0] > _NO_DATA_S:
            frame = frame[:0]
        self.stage.skeleton.show_frame(frame, _absence(frame, review), shows_movement=not self.stage.is_blind)
        self._show_contents(review)
        self.timeline.move_playhead(time_s)
        self._show_moment(review, time_s)
        self.correcting.update(self.stage.is_blind)
        self.play.setText("Pause" if self.playback.is_playing else "Play")
        if not self._slider.isSliderDown():
            self._slider.setValue(round(time_s * _SLIDER_STEPS_PER_S))
        self._clock.setText(f"{clock_text(time_s)} of {clock_text(self.timeline.duration_s)}")
        self._progress.setVisible(bool(review.activity))
        self._progress.setFormat(f"{review.activity} %p%")
        self._progress.setValue(round(100 * review.progress))

    def _fit(self, duration_s: float) -> None:
        view = self.timeline
        if duration_s != view.duration_s:
            shows_all = view.span_s[1] - view.span_s[0] >= view.duration_s
            view.duration_s = duration_s
            self._slider.setMaximum(round(duration_s * _SLIDER_STEPS_PER_S))
            if shows_all:
                view.show_from(0, duration_s)

    def _show_contents(self, review: Review) -> None:
        key = (review.labels.events, review.shown, review.analysis, review.edits.saved, review.activity)
        if self._contents_key and all(map(is_, key, self._contents_key)):
            return
        self._contents_key = key
        labels, reference, details = review.labels, review.reference, review.options.applied_to(review.details)
        theirs = reference.events if reference else ()
        unmatched, comparison = (
            compared(labels.events, theirs) if reference and not review.activity else (frozenset(), "")
        )
        coverage = review.analysis.coverage if review.analysis else Coverage()
        lanes = lanes_of(labels.classes, labels.events, coverage, reference)
        reviewed_s = review.frames.clock.in_seconds(labels.reviewed)
        postures = review.analysis.postures if review.analysis else None
        held = (postures.held if postures else ()) if review.model.knows_postures else None
        self.timeline.show_contents(
            TimelineContents(lanes, labels.events, theirs, unmatched, reviewed_s, details.phases, details.markers, held)
        )
        if self.timeline.selected not in labels.events:
            self.timeline.select(None)
        self.label_sets.clear()
        self.label_sets.addItems(dict.fromkeys((*review.label_sets, review.shown)))
        self.label_sets.setCurrentText(review.shown)
        progress = f"Reviewed: {seconds_in(reviewed_s) / self.timeline.duration_s:.0%} (shaded)" if reviewed_s else ""
        self._comparison = f"{comparison}\n{progress}".strip()
        self.stage.status.setText(", participant ".join(filter(None, (review.name, details.participant))))

    def _show_moment(self, review: Review, time_s: float) -> None:
        labels, stage = review.labels, self.stage
        stage.advice.setText("" if stage.is_blind else self._comparison)
        current = next((event for event in labels.events if event.start_s <= time_s <= event.end_s), None)
        stage.show_event(current, labels.classes, review.details.fps)
        readings = review.analysis.readings if review.analysis else ()
        why_not = "Still being worked out." if review.activity else "Nothing has been observed yet."
        stage.show_estimate(
            readings[min(int(time_s), len(readings)) - 1].estimate if readings and time_s >= 1 else None, why_not
        )
        stage.stress.show_readings(readings, self.timeline.span_s)

    def _toggle(self) -> None:
        if self.playback.time_s >= self.timeline.duration_s:
            self.seek(0)
        self.playback.play(not self.playback.is_playing)

    def _step(self, frames: int) -> None:
        if self.review:
            clock = self.review.frames.clock
            self.playback.play(False)
            self.seek(clock.time_at(clock.number_at(self.playback.time_s) + frames))

    def _jump(self, direction: int) -> None:
        events = list(self.timeline.contents.events)[::direction]
        now_s = self.playback.time_s
        selected = self.timeline.selected
        if selected in events and selected and selected.start_s == now_s:
            ahead = events[events.index(selected) + 1 :]
        else:
            ahead = [event for event in events if direction * (event.start_s - now_s) >= 0]
        if ahead:
            self.timeline.select(ahead[0])
            self.seek(ahead[0].start_s)


def _absence(frame: Frames, review: Review) -> str:
    if not len(frame):
        return "Reading…" if review.activity else "No frames here"
    return "Nobody in view" if frame["followed"][0] == NOBODY and not frame["tracking_ids"].any() else ""


def _choice(tip: str) -> QComboBox:
    box = QComboBox()
    box.setToolTip(tip)
    box.setAccessibleName(tip)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setMaximumWidth(200)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return box
