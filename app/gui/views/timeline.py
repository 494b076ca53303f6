"""The timeline: a lane per class, with its count and rate."""

import math
from dataclasses import replace

from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPixmap
from PyQt6.QtWidgets import QWidget

from app.colours import POSTURE_COLOURS, colour_of
from app.gui.views.lanes import TimelineContents
from app.live.health import clock_text
from decoder.events import Event
from recorder.data.spans import shared

LEFT_MARGIN, RIGHT_MARGIN = 230, 100
_BAND = 16  # The ruler, the phases, the markers and the postures have one each.
_PHASES_TOP, _MARKERS_TOP, _POSTURES_TOP = _BAND, 2 * _BAND, 3 * _BAND
_LOWEST_LANE, _TALLEST_LANE = 12, 26
_TICKS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400)
_CENTRED = Qt.AlignmentFlag.AlignVCenter


class TimelineView(QWidget):
    """Everything but the playhead and the selection is drawn once into a picture, and reused."""

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Timeline")
        self.contents = self._all_contents = TimelineContents()
        self._is_blind = False
        self.span_s = (0.0, 60.0)
        self.playhead_s = 0.0
        self.outlined: Event | None = None  # The selected event, or the provisional one.
        self.range_s: tuple[float, float] | None = None
        self._frame, self._bars = QPixmap(), QPixmap()
        self._frame_key: object = None
        self._bars_key: object = None
        self._painted: object = None

    def show_contents(self, contents: TimelineContents) -> None:
        self._all_contents = contents
        if self._is_blind:
            phases = [replace(phase, condition=None) for phase in contents.phases]
            contents = TimelineContents(phases=phases, markers=contents.markers)
        self.contents = contents
        self.setMinimumHeight(self._lanes_top + 2 + min(_LOWEST_LANE * len(contents.lanes), 240))
        self.setMaximumHeight(self._lanes_top + 2 + _TALLEST_LANE * len(contents.lanes))
        self.update()

    def set_blind(self, is_blind: bool) -> None:
        """Only the phases and markers are left, which the experimenter needs."""
        self._is_blind = is_blind
        self.show_contents(self._all_contents)

    def show_time(self, playhead_s: float, span_s: tuple[float, float]) -> None:
        was_s = self.playhead_s
        self.playhead_s = playhead_s
        self.span_s = span_s
        if self._painted != (span_s, self.outlined, self.range_s):
            self.update()
        elif playhead_s != was_s:
            for time_s in (was_s, playhead_s):
                self.update(round(self.x_at(time_s)) - 3, 0, 6, self.height())

    @property
    def plot(self) -> QRectF:
        return QRectF(LEFT_MARGIN, 0, max(self.width() - LEFT_MARGIN - RIGHT_MARGIN, 1), self.height())

    @property
    def _lanes_top(self) -> int:
        return _POSTURES_TOP + (0 if self.contents.postures is None else _BAND)

    def x_at(self, time_s: float) -> float:
        share = (time_s - self.span_s[0]) / (self.span_s[1] - self.span_s[0])
        return LEFT_MARGIN + min(max(share, -0.01), 1.01) * self.plot.width()

    def time_at(self, x: float) -> float:
        return self.span_s[0] + (x - LEFT_MARGIN) / self.plot.width() * (self.span_s[1] - self.span_s[0])

    def lane_rect(self, index: int) -> QRectF:
        height = max(self.height() - self._lanes_top, 1) / max(len(self.contents.lanes), 1)
        return QRectF(0, self._lanes_top + index * height, self.width(), height)

    def label_at(self, y: float) -> str | None:
        index = math.floor((y - self._lanes_top) / self.lane_rect(0).height())
        return self.contents.lanes[index].gesture.label if 0 <= index < len(self.contents.lanes) else None

    def is_on_markers(self, y: float) -> bool:
        return _MARKERS_TOP <= y < _POSTURES_TOP

    def event_rect(self, event: Event) -> QRectF:
        index = next((i for i, lane in enumerate(self.contents.lanes) if lane.gesture.label == event.label), None)
        return QRectF() if index is None else self._bar(event, self.lane_rect(index))

    def _bar(self, event: Event, lane: QRectF) -> QRectF:
        left = self.x_at(event.start_s)
        top = lane.top() + max(lane.height() // 7, 1)
        bottom = lane.bottom() - (5 if self.contents.reference else max(lane.height() // 7, 1))
        return QRectF(left, top, max(self.x_at(event.end_s) - left, 2), bottom - top)

    def paintEvent(self, _: QPaintEvent | None) -> None:
        key = (self.size(), self.devicePixelRatio(), self.palette().cacheKey(), self.contents.lanes, self._lanes_top)
        if key != self._frame_key:
            self._frame_key, self._frame = key, self._drawn_frame()
        if (key, self.contents, self.span_s) != self._bars_key:
            self._bars_key, self._bars = (key, self.contents, self.span_s), self._drawn_bars()
        self._painted = (self.span_s, self.outlined, self.range_s)
        text = self.palette().text().color()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._bars)
            painter.setClipRect(self.plot.adjusted(0, 0, 1, 0))
            if self.range_s:
                painter.fillRect(
                    self._between(*self.range_s, 0, self.height()), _faint(self.palette().highlight().color(), 70)
                )
            if self.outlined:
                painter.setPen(QPen(text, 2))
                painter.drawRect(self.event_rect(self.outlined))
            painter.setPen(QPen(self.palette().link().color(), 2))
            painter.drawLine(QLineF(self.x_at(self.playhead_s), 0, self.x_at(self.playhead_s), self.height()))

    def _painter(self, picture: QPixmap) -> QPainter:
        painter, font = QPainter(picture), self.font()
        lane_height = self.lane_rect(0).height() if self.contents.lanes else _BAND
        font.setPixelSize(int(min(max(lane_height - 1, 7), 12)))
        painter.setFont(font)
        return painter

    def _drawn_frame(self) -> QPixmap:
        picture, palette = QPixmap(self.size() * self.devicePixelRatio()), self.palette()
        picture.setDevicePixelRatio(self.devicePixelRatio())
        picture.fill(palette.base().color())
        count_left, rate_left = self.plot.right(), self.plot.right() + 45
        with self._painter(picture) as painter:
            painter.setPen(palette.placeholderText().color())
            for top, name in ((_PHASES_TOP, "Phases"), (_MARKERS_TOP, "Markers"), (_POSTURES_TOP, "Posture held")):
                if top < self._lanes_top:
                    painter.drawText(QRectF(14, top, LEFT_MARGIN, _BAND), _CENTRED, name)
            rows = [(QRectF(0, self._lanes_top - _BAND, 0, _BAND), "Count", "Per min")] if self.contents.lanes else []
            for index, lane in enumerate(self.contents.lanes):
                box = self.lane_rect(index)
                if index % 2 == 0:
                    painter.fillRect(box, palette.alternateBase())
                painter.fillRect(QRectF(4, box.top() + 2, 6, box.height() - 4), QColor(colour_of(lane.gesture)))
                painter.setPen(palette.text().color())
                _draw_name(painter, QRectF(14, box.top() - 2, LEFT_MARGIN - 18, box.height() + 4), lane.gesture.name)
                rows.append((box, lane.count, lane.per_minute))
            for box, count, rate in rows:
                for left, width, text in ((count_left, 42, count), (rate_left, 51, rate)):
                    cell = QRectF(left, box.top() - 2, width, box.height() + 4)
                    painter.drawText(cell, _CENTRED | Qt.AlignmentFlag.AlignRight, text)
        return picture

    def _drawn_bars(self) -> QPixmap:
        picture, contents, text = self._frame.copy(), self.contents, self.palette().text().color()
        lanes = {
            lane.gesture.label: (self.lane_rect(i), QColor(colour_of(lane.gesture)))
            for i, lane in enumerate(contents.lanes)
        }

        def is_visible(event: Event) -> bool:
            return event.end_s >= self.span_s[0] and event.start_s <= self.span_s[1] and event.label in lanes

        with self._painter(picture) as painter:
            painter.setClipRect(self.plot)
            for span in shared(contents.reviewed_s, [self.span_s]):
                painter.fillRect(self._between(*span, self._lanes_top, self.height()), _faint(text, 18))
            self._draw_ruler(painter)
            self._draw_postures(painter)
            self._draw_phases(painter)
            self._draw_markers(painter)
            for event in filter(is_visible, contents.events):
                lane, colour = lanes[event.label]
                painter.setPen(colour)
                if event in contents.unmatched:
                    painter.drawRect(self._bar(event, lane))
                else:
                    bar = self._bar(event, lane)
                    painter.fillRect(
                        bar.adjusted(0, 0, -1, 0) if bar.width() > 4 else bar, colour
                    )  # Neighbours stay two.
            for event in filter(is_visible, contents.reference):
                y = lanes[event.label][0].bottom() - 2
                style = Qt.PenStyle.DotLine if event in contents.unmatched else Qt.PenStyle.SolidLine
                painter.setPen(QPen(text, 2, style, Qt.PenCapStyle.FlatCap))
                bar = self._bar(event, lanes[event.label][0])
                painter.drawLine(QLineF(bar.left(), y, bar.right(), y))
        return picture

    def _draw_ruler(self, painter: QPainter) -> None:
        start_s, end_s = self.span_s
        step_s = next((step for step in _TICKS_S if step / (end_s - start_s) * self.plot.width() > 70), _TICKS_S[-1])
        for time_s in range(max(math.ceil(start_s / step_s), 0) * step_s, int(end_s) + 1, step_s):
            x = self.x_at(time_s)
            painter.setPen(_faint(self.palette().mid().color(), 90))
            painter.drawLine(QLineF(x, 0, x, self.height()))
            if x + 3 + painter.fontMetrics().horizontalAdvance(clock_text(time_s)) < self.plot.right():
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(QPointF(x + 3, _BAND - 4), clock_text(time_s))

    def _draw_phases(self, painter: QPainter) -> None:
        painter.setPen(self.palette().text().color())
        for phase in self.contents.phases:
            box = self._between(max(phase.start_s, self.span_s[0]), phase.end_s, _PHASES_TOP, _MARKERS_TOP - 1)
            if box.width() > 0:
                painter.fillRect(box.adjusted(0, 0, -1, 0), _faint(self.palette().highlight().color(), 80))
                name = f"{phase.name} ({phase.condition})" if phase.condition else phase.name
                _draw_name(painter, box.adjusted(4, 0, -2, 0), name)

    def _draw_markers(self, painter: QPainter) -> None:
        """Each is a flag on a pole through the lanes, named as far as the next one leaves room."""
        text = self.palette().text().color()
        right = self.plot.right()
        for marker in sorted(self.contents.markers, key=lambda marker: -marker.time_s):
            if self.span_s[0] <= marker.time_s <= self.span_s[1]:
                x = self.x_at(marker.time_s)
                painter.fillRect(QRectF(x, _MARKERS_TOP + 2, 1, self.height()), _faint(text, 90))
                painter.fillRect(QRectF(x, _MARKERS_TOP + 2, 3, _BAND - 4), text)
                painter.setPen(text)
                _draw_name(painter, QRectF(x + 6, _MARKERS_TOP, right - x - 8, _BAND), marker.text)
                right = x

    def _draw_postures(self, painter: QPainter) -> None:
        painter.setPen(self.palette().text().color())
        for held in self.contents.postures or ():
            if held.posture in POSTURE_COLOURS and held.end_s >= self.span_s[0] and held.start_s <= self.span_s[1]:
                box = self._between(
                    max(held.start_s, self.span_s[0]), held.end_s, _POSTURES_TOP + 1, self._lanes_top - 1
                )
                painter.fillRect(box, _faint(QColor(POSTURE_COLOURS[held.posture]), 150))
                _draw_name(painter, box.adjusted(3, -2, -1, 2), held.posture.replace("_", " "))

    def _between(self, start_s: float, end_s: float, top: float, bottom: float) -> QRectF:
        return QRectF(QPointF(self.x_at(start_s), top), QPointF(self.x_at(end_s), bottom))


def _draw_name(painter: QPainter, box: QRectF, name: str) -> None:
    fitting = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(box.width()))
    if fitting != "…":
        painter.drawText(box, _CENTRED | Qt.TextFlag.TextSingleLine, fitting)


def _faint(colour: QColor, alpha: int) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), alpha)
