"""Everyone in view, from the front and the side."""

import numpy as np
from numpy.typing import NDArray
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QWidget

from app.colours import ORANGE
from app.gui.views.movement import Movement
from recorder.data.frames import NOBODY, Frames, empty_frames
from recorder.data.skeleton import BONES, Joint, JointState

_HEIGHT_M = 2.3
_HEAD_M = 0.09
_PICKING_M = 0.35
_RECENTRE_M = 0.7
_KEY = "Dashed: inferred.  Orange: moving.  Grey: someone else; click to follow them."


class SkeletonView(QWidget):
    picked = pyqtSignal(object)  # A tracking ID, which is too large for a C++ int.

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(420, 170)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Skeletons")
        self._frame = empty_frames(0)
        self._movement = Movement()
        self._centre = np.array([0.0, 0.0, 2.3])
        self._message = ""
        self._shows_movement = True

    def show_frame(self, frame: Frames, message: str = "", *, shows_movement: bool = True) -> None:
        if (frame.tobytes(), message, shows_movement) == (self._frame.tobytes(), self._message, self._shows_movement):
            return
        self._frame, self._message, self._shows_movement = frame, message, shows_movement
        self._movement.see(frame)
        if len(frame) and frame["tracking_ids"].any():
            slot = frame["followed"][0] if frame["followed"][0] != NOBODY else frame["tracking_ids"][0].argmax()
            place = frame["joints"][0, slot, Joint.SPINE_BASE]
            if np.isfinite(place).all():
                away = place - self._centre
                self._centre += away * (1.0 if (np.abs(away) > (_RECENTRE_M, 0.25, _RECENTRE_M)).any() else 0.02)
        self.update()

    @property
    def has_frame(self) -> bool:
        return bool(len(self._frame))

    def screen_points(self, slot: int, *, side: bool = False) -> NDArray[np.float64]:
        joints = self._frame["joints"][0, slot] - self._centre
        panel = self._panel(side)
        across = joints[:, 2 if side else 0]
        return np.column_stack(
            [panel.center().x() + across * self._scale, panel.center().y() - joints[:, 1] * self._scale]
        )

    @property
    def _scale(self) -> float:
        return self._panel(False).height() / _HEIGHT_M

    def _panel(self, side: bool) -> QRectF:
        split, height = 0.62 * self.width(), self.height() - self.fontMetrics().height() - 4
        return QRectF(split, 0, self.width() - split, height) if side else QRectF(0, 0, split, height)

    def _slots(self) -> list[int]:
        return list(np.flatnonzero(self._frame["tracking_ids"]).tolist())

    def paintEvent(self, _: QPaintEvent | None) -> None:
        palette = self.palette()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), palette.base())
            painter.setPen(palette.mid().color())
            painter.drawLine(QLineF(self._panel(True).topLeft(), self._panel(True).bottomLeft()))
            painter.setPen(palette.placeholderText().color())
            key = self.fontMetrics().elidedText(_KEY, Qt.TextElideMode.ElideRight, self.width() - 12)
            painter.drawText(self.rect().adjusted(6, 0, 0, -2), Qt.AlignmentFlag.AlignBottom, key)
            for side, title in ((False, "Front, mirrored"), (True, "Side, sensor to the left")):
                painter.drawText(self._panel(side).adjusted(6, 4, 0, 0), title)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for side in (False, True):
                painter.setClipRect(self._panel(side))
                for slot in sorted(self._slots(), key=lambda slot: slot == self._frame["followed"][0]):
                    self._draw_body(painter, slot, side)
            painter.setClipRect(self._panel(False))
            painter.setPen(palette.text().color())
            font = painter.font()
            font.setPointSizeF(1.6 * font.pointSizeF())
            painter.setFont(font)
            painter.drawText(self._panel(False), Qt.AlignmentFlag.AlignCenter, self._message)

    def _draw_body(self, painter: QPainter, slot: int, side: bool) -> None:
        is_followed = slot == self._frame["followed"][0]
        colour = self.palette().text().color() if is_followed else self.palette().mid().color()
        moving = self._movement.joints if is_followed and self._shows_movement else frozenset()
        points = self.screen_points(slot, side=side)
        is_there = (np.abs(points).max(axis=1) < 1e5).tolist()
        is_inferred = (self._frame["joint_states"][0, slot] != JointState.TRACKED).tolist()
        places = [QPointF(x, y) for x, y in np.nan_to_num(points).tolist()]
        width = max(self._scale * 0.016, 2.0)
        for parent, child in BONES:
            if is_there[parent] and is_there[child]:
                is_guess = is_inferred[parent] or is_inferred[child]
                style = Qt.PenStyle.DashLine if is_guess else Qt.PenStyle.SolidLine
                pen_width = width * (0.6 if is_guess else 1.6 if child in moving else 1.0)
                painter.setPen(
                    QPen(QColor(ORANGE) if child in moving else colour, pen_width, style, Qt.PenCapStyle.RoundCap)
                )
                painter.drawLine(places[parent], places[child])
        if is_there[Joint.HEAD]:
            painter.setPen(QPen(QColor(ORANGE) if Joint.HEAD in moving else colour, width))
            painter.drawEllipse(places[Joint.HEAD], _HEAD_M * self._scale, _HEAD_M * self._scale)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and (slots := self._slots()):
            click, side = ((event.position().x(), event.position().y()), self._panel(True).contains(event.position()))
            distances = [np.linalg.norm(self.screen_points(slot, side=side) - click, axis=1) for slot in slots]
            distance, slot = min(zip((np.nan_to_num(d, nan=np.inf).min() for d in distances), slots, strict=True))
            if distance < _PICKING_M * self._scale and slot != self._frame["followed"][0]:
                self.picked.emit(int(self._frame["tracking_ids"][0, slot]))
