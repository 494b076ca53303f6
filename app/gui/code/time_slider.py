"""The slider that the coding page, the rating page and the video's alignment share."""

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QSlider

_STEPS_PER_S = 100
_LONGEST_S = 1e6  # A slider counts in 32 bits.


class TimeSlider(QSlider):
    """A slider in seconds. `sought` is emitted only when the user moves it."""

    sought = pyqtSignal(float)

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setPageStep(_STEPS_PER_S)
        self.setSingleStep(_STEPS_PER_S // 10)
        self.actionTriggered.connect(lambda _: self.sought.emit(self.sliderPosition() / _STEPS_PER_S))

    def show_time(self, time_s: float, duration_s: float) -> None:
        self.setMaximum(round(min(duration_s, _LONGEST_S) * _STEPS_PER_S))
        if not self.isSliderDown():
            self.setValue(round(min(max(time_s, 0), _LONGEST_S) * _STEPS_PER_S))
