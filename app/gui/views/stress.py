"""The stress estimate over time, lined up under the timeline."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QSize

from app.colours import BLUE, SKY
from app.gui.views.timeline import LEFT_MARGIN, RIGHT_MARGIN
from models.stress.estimate import NES_UP_TO, SES_FROM
from models.stress.trace import Reading

_MOST_POINTS = 800


class StressView(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName("Stress estimate over time")
        self.setToolTip("The probability of the stressed state. In the grey band the estimate is undecided.")
        self.setMinimumHeight(44)
        self.setMaximumHeight(130)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.hideAxis("bottom")
        self.setYRange(0, 1, padding=0.02)
        self.plotItem.layout.setContentsMargins(0, 2, RIGHT_MARGIN, 2)
        self._axis = self.getAxis("left")
        self._axis.setWidth(LEFT_MARGIN)
        self._axis.setTicks([[(0.85, "Stressed (SES)"), (0.5, "Undecided"), (0.15, "Non-stressed (NES)")]])
        font = self.font()
        font.setPixelSize(11)
        self._axis.setStyle(tickLength=0, tickFont=font)
        self.addItem(
            pg.LinearRegionItem(
                (NES_UP_TO, SES_FROM), "horizontal", brush=(128, 128, 128, 40), pen=pg.mkPen(None), movable=False
            )
        )
        self._curve = pg.PlotCurveItem(connect="finite")
        self.addItem(self._curve)
        self._shown: object = None
        self._match_palette()

    def show_readings(self, readings: Sequence[Reading], span_s: tuple[float, float]) -> None:
        if (shown := (id(readings), len(readings), span_s)) == self._shown:
            return
        self._shown, self._readings = shown, readings  # Held, so that its id can't be reused.
        # Reading n is at n + 1 seconds. Each is worked out when first shown, so panning and zooming keep to one grid.
        first, stop = max(int(span_s[0]) - 2, 0), int(span_s[1]) + 1
        step = 1 << ((stop - first) // _MOST_POINTS).bit_length()
        visible = readings[first - first % step : stop + step : step]
        values = [r.estimate.p_ses if r.estimate.evidence else np.nan for r in visible]
        self._curve.setData(np.array([reading.time_s for reading in visible], float), np.array(values, float))
        self.setXRange(*span_s, padding=0)

    def sizeHint(self) -> QSize:
        return QSize(600, self.minimumHeight())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "_curve" in vars(self):
            self._match_palette()

    def _match_palette(self) -> None:
        palette = self.palette()
        self.setBackground(palette.base().color())
        self._axis.setTextPen(palette.placeholderText().color())
        self._axis.setPen(palette.mid().color())
        self._curve.setPen(pg.mkPen(SKY if palette.base().color().lightness() < 128 else BLUE, width=2))
