"""The Teach page, with a tab for each step."""

from pathlib import Path

from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QStackedWidget, QTabBar, QWidget

from app.gui.common.cures import for_window
from app.gui.common.jobs import Jobs
from app.gui.common.widgets import VIOLET, Banner, Text, column
from app.gui.teach.check_tab import CheckTab
from app.gui.teach.context import MainWindow, TeachingContext
from app.gui.teach.record_tab import RecordTab
from app.gui.teach.recordings import RecordingList
from app.gui.teach.train_tab import TrainTab

STEPS = ("Classes and recording", "Check the model", "Train")


class TeachPage(QWidget):
    """The page's work goes on while it is out of sight. The window calls `refresh` on its timer, and `finish`."""

    def __init__(self, main: MainWindow) -> None:
        super().__init__()
        self.problem = Banner(VIOLET, closable=True)
        self.jobs = Jobs(lambda text: self.problem.say(for_window(text)))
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
        layout.setSpacing(8)
        self.setLayout(layout)

    def showEvent(self, _: QShowEvent | None) -> None:
        self._show_step(self.tabs.currentIndex())
        self.refresh()

    def refresh(self) -> None:
        self.jobs.collect()
        if self.isVisible() or self.record.guided or self.train.is_running:
            for tab in (self.record, self.check, self.train):
                tab.refresh()
            self.status.setText(f"{self.jobs.activity}…" if self.jobs.activity else self._message)

    def finish(self) -> None:
        self._context.quitting.set()
        if self.record.guided:
            self.record.guided.accept()
        if self.train.is_running:
            self.train.discard()
        self.jobs.finish()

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
