"""The switch for recording video. It is never remembered, so only a study can have video on from the start."""

from pathlib import Path

from PyQt6.QtWidgets import QWidget

from app.gui.common.availability import WHILE_RECORDING, enable_if
from app.gui.common.widgets import Text, action
from app.live.monitor import Monitor


class VideoSwitch:
    """The menu item and the status sign. The user's choice lasts until the study changes or the window closes."""

    def __init__(self, window: QWidget) -> None:
        self._monitor: Monitor | None = None
        self._choice: bool | None = None
        self._study_folder: Path | None = None  # The study that it was made in.
        self.switch = action(window, "Record video", "Keep the picture with each recording", "", self._switched)
        self.switch.setCheckable(True)
        self.sign = Text(bold=True, wrap=False)
        self.sign.setAccessibleName("Video recording")

    def attach(self, monitor: Monitor | None) -> None:
        self._monitor = monitor
        if monitor and monitor.video.choice is not None:  # The command line has chosen.
            self._choice, self._study_folder = monitor.video.choice, _study_folder(monitor)
        self.refresh()

    def refresh(self) -> None:
        monitor = self._monitor if self._monitor and not self._monitor.is_stopped else None
        if monitor:
            if (folder := _study_folder(monitor)) != self._study_folder:
                self._choice, self._study_folder = None, folder
            monitor.video.choice = self._choice
            monitor.video.follow(monitor.study)
        enable_if(
            self.switch,
            (monitor and monitor.source.gives_pictures, "Monitor a camera or the Kinect first."),
            (monitor and not monitor.run.writer, WHILE_RECORDING),
        )
        self.switch.setChecked(bool(monitor and monitor.video.is_on))
        self.sign.setText(monitor.video.state if monitor and monitor.source.gives_pictures else "")

    def _switched(self) -> None:
        self._choice = self.switch.isChecked()
        self.refresh()


def _study_folder(monitor: Monitor) -> Path | None:
    return monitor.study.folder if monitor.study else None
