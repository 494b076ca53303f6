"""The controls that move the video alone, until it shows the same moment as the skeleton."""

from collections.abc import Sequence

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QComboBox, QPushButton, QSlider

from app.gui.common.widgets import Card, Text, button, primary, row
from app.live.health import clock_text
from recorder.data.details import Marker

_STEPS_PER_S = 100


class AlignmentCard(Card):
    marker_chosen = pyqtSignal(float)
    video_moved = pyqtSignal(float)

    def __init__(self, back: QAction, forward: QAction) -> None:
        self.markers = QComboBox()
        self.markers.setPlaceholderText("Go to a marker")
        self.markers.setAccessibleName("Go to a marker")
        self.markers.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.markers.setMinimumContentsLength(8)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Time in the video")
        self.slider.setPageStep(_STEPS_PER_S)
        self.slider.setSingleStep(_STEPS_PER_S // 10)
        self.match = primary(QPushButton("They match"))
        self.match.setToolTip("Align by this moment alone")
        self.second = QPushButton("Second point")
        self.second.setToolTip("Keep the first point, and correct the drift by this one")
        self.cancel = QPushButton("Cancel")
        super().__init__(
            Text("Align the video", scale=1.15, bold=True),
            None,
            Text("1. Go to a marker, or a clear movement of the skeleton."),
            self.markers,
            None,
            Text("2. Move the video to that moment."),
            row(button(back), self.slider, button(forward), stretch=self.slider),
            None,
            row(self.match, self.second, stretch=self.match),
            self.cancel,
        )
        for control in (self.markers, self.slider, self.match, self.second, self.cancel):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # Space and the arrows stay the playhead's.
        self.markers.activated.connect(lambda index: self.marker_chosen.emit(self.markers.itemData(index)))
        self.slider.actionTriggered.connect(
            lambda _: self.video_moved.emit(self.slider.sliderPosition() / _STEPS_PER_S)
        )

    def list_markers(self, markers: Sequence[Marker]) -> None:
        self.markers.clear()
        for marker in markers:
            self.markers.addItem(f"{marker.text} ({clock_text(marker.time_s)})", marker.time_s)
        self.markers.setEnabled(bool(markers))

    def show_time(self, video_s: float, duration_s: float) -> None:
        self.slider.setMaximum(round(min(duration_s, 1e6) * _STEPS_PER_S))
        if not self.slider.isSliderDown():
            self.slider.setValue(round(min(max(video_s, 0), 1e6) * _STEPS_PER_S))
