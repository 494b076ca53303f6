"""Choosing a camera, which stays off until the user says so."""

from PyQt6.QtWidgets import QCheckBox, QComboBox, QWidget

from app.gui.common.dialogs import FormDialog
from app.gui.common.widgets import Text
from app.live.sources import CAMERA
from recorder.files.hints import Hints
from recorder.video.camera import CameraError, Fault, list_cameras

_ADVICE = (
    "OK switches the camera on. Put it at eye level, so that it sees the person from the waist up, with both hands."
)
_MIRRORED = "Writing reads backwards in a mirrored picture. Left and right hands are told apart by this."


class CameraDialog(FormDialog):
    def __init__(self, parent: QWidget) -> None:
        """List the cameras, or raise `CameraError` if there is none."""
        if not (cameras := list_cameras()):
            raise CameraError(Fault.MISSING)
        super().__init__(parent, "Monitor a camera")
        self.camera = QComboBox()
        for number, camera in enumerate(cameras, 1):
            self.camera.addItem(f"{number}: {camera.name}", camera.address)
        self.mirrored = QCheckBox("Its picture is mirrored")
        self.mirrored.setToolTip(_MIRRORED)
        self.form.addRow("Camera", self.camera)
        self.form.addRow("", self.mirrored)
        self.form.addRow(Text(_ADVICE, quiet=True))

    def choice(self) -> tuple[str, Hints]:
        """Return the chosen camera as `--source` would name it, and what was said of its picture."""
        return f"{CAMERA}:{self.camera.currentData()}", Hints(mirrored=self.mirrored.isChecked())
