"""What monitoring and replay both show: skeletons, the gesture, the estimate and the timeline."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QWidget

from app.gui.views.lanes import models_answer, name_of
from app.gui.views.skeleton import SkeletonView
from app.gui.views.stress import StressView
from app.gui.views.timeline import TimelineView
from app.gui.widgets import Text, column, row
from decoder.events import Event
from models.stress.estimate import CAUTION, Estimate, State
from recorder.data.classes import Classes

_HEADINGS = {State.SES: "Stressed (SES)", State.NES: "Non-stressed (NES)", State.UNDECIDED: "Stress: undecided"}
_PANEL_WIDTH = 470


class Stage(QWidget):
    def __init__(self, timeline: TimelineView) -> None:
        super().__init__()
        self.is_blind = False
        self.skeleton, self.timeline, self.stress = SkeletonView(), timeline, StressView()
        self.status, self.advice = Text(bold=True), Text()
        self.gesture, self.gesture_note = Text(scale=1.5, bold=True), Text()
        self.state, self.state_note = Text(scale=1.25, bold=True), Text()
        self._blind_note = Text("Labels and stress are hidden. They are still worked out and saved.")
        self._blind_note.hide()
        caution = Text(CAUTION, scale=0.85)
        gesture, state = (self.gesture, self.gesture_note), (self.state, self.state_note, caution)
        self._revealing = (*gesture, *state, self.timeline, self.stress)

        panel = QWidget()
        panel.setFixedWidth(_PANEL_WIDTH)
        panel.setLayout(column(self.status, self.advice, None, self._blind_note, *gesture, None, *state))
        for text in (self.advice, self.state_note):
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = column(row(self.skeleton, panel, stretch=self.skeleton), self.timeline, self.stress)
        layout.setStretch(0, 5)
        layout.setStretch(1, 4)
        self.setLayout(layout)

    def set_blind(self, is_blind: bool) -> None:
        self.is_blind = is_blind
        self._blind_note.setVisible(is_blind)
        for widget in self._revealing:
            widget.setVisible(not is_blind)

    def show_gesture(self, name: str, note: str) -> None:
        self.gesture.setText(name)
        self.gesture_note.setText(note if "\n" in note else f"{note}\n")  # Always two lines, so that nothing jumps.

    def show_event(self, event: Event | None, classes: Classes, fps: float) -> None:
        if event is None:
            self.show_gesture("No gesture", " ")
            return
        length = f"{event.duration_s(fps):.1f} s long"
        if event.is_by_person:
            self.show_gesture(name_of(event.label, classes), f"Labelled by a person, {length}")
        else:
            self.show_answer(event.label, classes, f"Final, confidence {event.confidence:.0%}, {length}")

    def show_answer(self, label: str, classes: Classes, note: str) -> None:
        heading, guess = models_answer(label, classes)
        self.show_gesture(heading, f"{note}\n{guess}")

    def show_estimate(self, estimate: Estimate | None, why_not: str = "") -> None:
        self.state.setText(_HEADINGS[estimate.state if estimate else State.UNDECIDED])
        self.state_note.setText(_explained(estimate) if estimate else why_not)


def _explained(estimate: Estimate) -> str:
    lines = [f"{estimate.reason[0].upper()}{estimate.reason[1:]}." if estimate.reason else ""]
    if estimate.gestures_per_min is not None and estimate.rate_interval:
        low, high = estimate.rate_interval
        lines[0] += f" P(SES) {estimate.p_ses:.2f}."
        lines.append(f"{estimate.gestures_per_min:.1f} micro-gestures a minute (95%: {low:.1f} to {high:.1f}).")
    return "\n".join(line.strip() for line in (*lines, f"Compared with {estimate.compared_with}. {estimate.warning}"))
