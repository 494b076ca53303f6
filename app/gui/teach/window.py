"""The teaching window, a tab for each step."""

from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QStackedWidget, QTabBar, QWidget

from app.gui.common.jobs import Jobs
from app.gui.common.widgets import VIOLET, Banner, Text, column, confirm
from app.gui.teach.check_tab import CheckTab
from app.gui.teach.context import MainWindow, TeachingContext
from app.gui.teach.record_tab import RecordTab
from app.gui.teach.recordings import RecordingList
from app.gui.teach.train_tab import TrainTab

STEPS = ("Classes and recording", "Check the model", "Train")


class TeachingWindow(QDialog):
    """The teaching window. The main one calls `refresh` on its timer, and `finish` as it closes."""

    def __init__(self, parent: QWidget, main: MainWindow) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Teach – smglive")
        self.resize(1200, 640)
        self.problem = Banner(VIOLET, closable=True)
        self.jobs = Jobs(self.problem.say)
        self.status = Text()
        self._message = ""
        self._context = context = TeachingContext(main, self.jobs, self._tell)
        self.recordings = RecordingList(context)
        self.record = RecordTab(context)
        self.check = CheckTab(context, self.recordings)
        self.train = TrainTab(context, self.recordings)
        self.record.recorded.connect(self._note_recording)
        self.tabs, self._pages = QTabBar(), QStackedWidget()
        self.tabs.setExpanding(False)
        for number, (title, page) in enumerate(zip(STEPS, (self.record, self.check, self.train), strict=True), 1):
            self.tabs.addTab(f"&{number}  {title}")
            self._pages.addWidget(page)
        self.tabs.currentChanged.connect(self._show_step)
        layout = column(self.tabs, self.problem, self.recordings, self._pages, self.status, stretch=self._pages)
        layout.setContentsMargins(10, 8, 10, 8)
        layout.setSpacing(8)
        self.setLayout(layout)

    def open_at(self, step: int) -> None:
        self.tabs.setCurrentIndex(step)
        self._show_step(step)
        self.show()
        self.refresh()
        self.raise_()
        self.activateWindow()

    def refresh(self) -> None:
        self.jobs.collect()
        if self.isVisible():
            for tab in (self.record, self.check, self.train):
                tab.refresh()
            self.status.setText(f"{self.jobs.activity}…" if self.jobs.activity else self._message)

    def reject(self) -> None:
        if not self.train.is_running or confirm(self, "A model is being trained.", "Cancel the training"):
            self._end_work()
            super().reject()

    def finish(self) -> None:
        self._context.quitting.set()
        self._end_work()
        self.jobs.finish()
        self.hide()

    def _end_work(self) -> None:
        if self.record.guided:
            self.record.guided.accept()
        if self.train.is_running:
            self.train.discard()

    def _show_step(self, step: int) -> None:
        self._pages.setCurrentIndex(step)
        self.recordings.setVisible(bool(step))
        if step:
            self.recordings.reload()

    def _tell(self, text: str) -> None:
        self._message = text

    def _note_recording(self, path: Path, gesture_count: int) -> None:
        self._context.main.settings.remember(path)
        self._tell(f"Saved {gesture_count} gestures in {path}. Record the next person, or go on to check or train.")
        if gesture_count:
            self.recordings.add(path)
