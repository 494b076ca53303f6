"""The widget that draws the video's picture. It zooms and moves as the skeleton does."""

from PyQt6.QtCore import QPointF, QRectF, QSizeF, Qt
from PyQt6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PyQt6.QtWidgets import QWidget

from recorder.video.reader import Picture

_MOST_ZOOM = 8.0
_MATTE = QColor("#0B0C0E")
_INK = QColor("#D5D8DD")


class Screen(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(240, 100)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Video")
        self.setToolTip("Scroll to zoom, drag to move, double-click to reset.")
        self.picture: Picture | None = None
        self.message = ""  # In place of a picture, or over one that is only a stand-in.
        self._caption = ""
        self._dragged_to = QPointF()
        self.reset()

    def reset(self) -> None:
        self._zoom = 1.0
        self._shift = QPointF()
        self.update()

    @property
    def room(self) -> tuple[int, int]:
        """The size available for a picture, in the screen's own pixels."""
        scale = self._zoom * self.devicePixelRatio()
        return round(self.width() * scale), round(self.height() * scale)

    def show_picture(self, picture: Picture | None, message: str, caption: str) -> None:
        if picture is not self.picture or (message, caption) != (self.message, self._caption):
            self.picture = picture
            self.message = message
            self._caption = caption
            self.update()

    def paintEvent(self, _: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), _MATTE)
            if self.picture:
                pixels = self.picture.pixels()
                height, width = pixels.shape
                image = QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGB32)  # type: ignore[call-overload]
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.setOpacity(0.5 if self.message else 1.0)
                painter.drawImage(self._place(QSizeF(width, height)), image)
                painter.setOpacity(1.0)
            painter.setPen(_INK)
            centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(16, 8, -16, -8), centred, self.message)
            if self._caption:
                box = painter.boundingRect(
                    self.rect().adjusted(8, 0, 0, -4), Qt.AlignmentFlag.AlignBottom, self._caption
                )
                painter.fillRect(box.adjusted(-8, -2, 8, 4), QColor(0, 0, 0, 150))
                painter.drawText(box, Qt.AlignmentFlag.AlignLeft, self._caption)

    def _place(self, size: QSizeF) -> QRectF:
        shown = size.scaled(QSizeF(self.size()) * self._zoom, Qt.AspectRatioMode.KeepAspectRatio)
        if abs(shown.width() * self.devicePixelRatio() - size.width()) < 3:
            shown = size / self.devicePixelRatio()  # It was decoded to fit, and is only copied.
        spare = QSizeF(self.size()) - shown
        most_x, most_y = max(-spare.width() / 2, 0), max(-spare.height() / 2, 0)
        self._shift = QPointF(min(max(self._shift.x(), -most_x), most_x), min(max(self._shift.y(), -most_y), most_y))
        return QRectF(QPointF((QPointF(spare.width(), spare.height()) / 2 + self._shift).toPoint()), shown)

    def wheelEvent(self, wheel: QWheelEvent | None) -> None:
        if wheel:
            zoom = min(max(self._zoom * 1.2 ** (wheel.angleDelta().y() / 120), 1.0), _MOST_ZOOM)
            under = wheel.position() - QRectF(self.rect()).center()
            self._shift = under + (self._shift - under) * (zoom / self._zoom)
            self._zoom = zoom
            self.update()

    def mousePressEvent(self, mouse: QMouseEvent | None) -> None:
        if mouse:
            self._dragged_to = mouse.position()

    def mouseMoveEvent(self, mouse: QMouseEvent | None) -> None:
        if mouse:
            self._shift += mouse.position() - self._dragged_to
            self._dragged_to = mouse.position()
            self.update()

    def mouseDoubleClickEvent(self, _: QMouseEvent | None) -> None:
        self.reset()
