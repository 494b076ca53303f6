"""A baseline from an earlier recording: for the open recording, or else for the next one to be made."""

from dataclasses import replace

from PyQt6.QtCore import QObject, pyqtSignal

from app.coding.edits import ChangeDetails
from app.gui.code.page import ReplayPage
from app.gui.record.page import MonitorPage
from models.stress.baseline import StressOptions
from recorder.data.details import EarlierBaseline


class BaselineActions(QObject):
    changed = pyqtSignal()  # For the next recording.
    noticed = pyqtSignal(str)

    def __init__(self, options: StressOptions, monitor_page: MonitorPage, replay_page: ReplayPage) -> None:
        super().__init__(monitor_page)
        self.for_next = options
        self.model_only = StressOptions(trained=options.trained)  # The stress model, and no one person's baseline.
        self._monitor_page = monitor_page
        self._replay_page = replay_page
        monitor_page.baseline_dropped.connect(self._drop)
        monitor_page.recorded.connect(self._drop)  # It belongs to that person, and must not carry over to the next.

    def use(self, baseline: EarlierBaseline | None) -> None:
        """Set the earlier baseline, or clear it with None."""
        options = StressOptions(earlier_baseline=baseline)
        if review := self._replay_page.review:
            options.applied_to(review.details)
            review.apply(ChangeDetails(review.details, replace(review.details, earlier_baseline=baseline)))
        else:
            code_box = self._monitor_page.participant
            if monitor := self._monitor_page.monitor:
                options.applied_to(replace(monitor.run.details, participant=code_box.text()))
            code_box.setText(code_box.text() or (baseline.participant if baseline else ""))
            self.for_next = options if baseline else self.model_only
            self.changed.emit()
        if baseline:
            self.noticed.emit(f"The baseline is {baseline.observed_s:.0f} s of {baseline.recording}.")
        else:
            self.noticed.emit("No earlier recording is used as a baseline.")

    def _drop(self) -> None:
        if monitor := self._monitor_page.monitor:
            self.for_next = monitor.options = self.model_only
