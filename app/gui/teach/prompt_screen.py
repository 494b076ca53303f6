"""The prompts, large enough to read from where the sensor wants the person."""

import math

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QApplication, QWidget

from app.colours import BLUE, ORANGE
from app.teaching.demonstration import demonstrated_pose
from app.teaching.guide import Guide
from app.teaching.motion import life_sized
from app.teaching.script import Cue, PromptStage, is_held
from models.simulation.curves import Array
from recorder.data.skeleton import BONES, Joint

_DARK, _FAINT = "#17191C", "#B8BEC6"
_HEADINGS = {
    PromptStage.PLACE: "Take your place",
    PromptStage.READY: "Get ready",
    PromptStage.NOW: "Now",
    PromptStage.REST: "Relax",
    PromptStage.TALK: "Talk freely",
}
_ADVICE = {
    PromptStage.PLACE: "Face the sensor, with your arms at rest. Make each gesture once, when the screen turns blue.",
    PromptStage.REST: "Go back to rest.",
    PromptStage.TALK: "Tell someone about your day, and move as you like.",
}
_ARM_JOINTS = {joint for joint in Joint if joint.name.startswith(("ELBOW", "WRIST", "HAND", "THUMB"))}
_FIGURE_M, _HEAD_M, _LINE_M = 2.1, 0.1, 0.03


class PromptScreen(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(640, 360)
        self.heading = self.name = self._advice = self._countdown = self._footer = self._caption = ""
        self._cue: Cue | None = None
        self._pose: Array | None = None
        self._share_left = 0.0

    def show_guide(self, guide: Guide, cue: Cue) -> None:
        stage, left_s = cue.stage, guide.left_s
        if cue is not self._cue and stage in (PromptStage.NOW, PromptStage.TALK):
            QApplication.beep()
        self._cue = cue
        gesture = None if stage == PromptStage.REST else cue.gesture
        self.heading = _HEADINGS[stage] if guide.sees_someone else "Nobody is tracked"
        self.name = gesture.name if gesture else ""
        self._advice = gesture.definition if gesture else _ADVICE[stage]
        if gesture and stage == PromptStage.NOW:
            self._advice = "Take the pose, and hold it." if is_held(gesture) else "Once, then back to rest."
        self._countdown = (
            str(math.ceil(left_s)) if stage in (PromptStage.PLACE, PromptStage.READY, PromptStage.TALK) else ""
        )
        self._share_left = left_s / stage.value
        place = f"{min(len(guide.prompts) + 1, guide.prompt_count)} of {guide.prompt_count}"
        self._footer = "     ".join(filter(None, ("● Recording", place, "Esc stops", guide.monitor.source.kind.mark)))
        self._pose = demonstrated_pose(gesture.label, stage.value - left_s) if gesture else None
        self._caption = "You" if self._pose is None else "Like this, or your own way"
        if self._pose is None:
            self._pose = next(iter(life_sized(guide.monitor.snapshot().newest)), None)
        self.update()

    def paintEvent(self, _: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(BLUE if self._cue and self._cue.stage == PromptStage.NOW else _DARK))
            painter.fillRect(self._part(0, 0, self._share_left, 0.018), QColor(ORANGE))
            self._write(painter, self.heading, self._part(0.04, 0.06, 0.47, 0.2), 0.14, "white")
            self._write(painter, self._countdown, self._part(0.54, 0.06, 0.12, 0.2), 0.16, ORANGE)
            self._write(painter, self.name, self._part(0.04, 0.28, 0.6, 0.34), 0.125, "white")
            advice_box = self._part(0.04, 0.64, 0.6, 0.27) if self.name else self._part(0.04, 0.3, 0.6, 0.5)
            self._write(painter, self._advice, advice_box, 0.06 if self.name else 0.08, "white", bold=False)
            self._write(painter, self._footer, self._part(0.04, 0.93, 0.62, 0.05), 0.028, _FAINT, bold=False)
            if self._pose is not None and np.isfinite(self._pose[Joint.SPINE_BASE]).all():
                self._draw_figure(painter, self._pose, self._part(0.66, 0.05, 0.32, 0.86))
                centred = Qt.AlignmentFlag.AlignCenter
                self._write(painter, self._caption, self._part(0.66, 0.93, 0.32, 0.05), 0.028, _FAINT, False, centred)

    def _part(self, left: float, top: float, width: float, height: float) -> QRectF:
        return QRectF(left * self.width(), top * self.height(), width * self.width(), height * self.height())

    def _write(
        self,
        painter: QPainter,
        text: str,
        box: QRectF,
        height_share: float,
        colour: str,
        bold: bool = True,
        alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignVCenter,
    ) -> None:
        """Draw text as large as asked, or as large as will fit."""
        font, flags = self.font(), alignment.value | Qt.TextFlag.TextWordWrap.value
        font.setBold(bold)
        for pixels in range(round(height_share * self.height()), 7, -2):
            font.setPixelSize(pixels)
            painter.setFont(font)
            needed = painter.boundingRect(box, flags, text)
            if needed.width() <= box.width() and needed.height() <= box.height():
                break
        painter.setPen(QColor(colour))
        painter.drawText(box, flags, text)

    def _draw_figure(self, painter: QPainter, pose: Array, box: QRectF) -> None:
        """Draw a pose as in a mirror. Arms behind the back are drawn first, so that the trunk covers them."""
        scale = min(box.height(), 1.7 * box.width()) / _FIGURE_M
        has_hips = np.isfinite(pose[Joint.SPINE_BASE, 0])  # A camera's picture often ends above them.
        joints = pose - pose[Joint.SPINE_BASE if has_hips else Joint.SPINE_MID]
        is_there = np.isfinite(joints).all(axis=1)
        places = [box.center() + QPointF(x, -y) * scale for x, y, _ in np.nan_to_num(joints).tolist()]
        trunk = [Joint.SHOULDER_LEFT, Joint.SPINE_SHOULDER, Joint.SHOULDER_RIGHT, Joint.HIP_RIGHT, Joint.HIP_LEFT]
        bones = [(parent, child) for parent, child in BONES if is_there[parent] and is_there[child]]
        behind = [(a, b) for a, b in bones if b in _ARM_JOINTS and joints[b, 2] > joints[Joint.SPINE_MID, 2] + 0.06]

        def draw(some_bones: list[tuple[Joint, Joint]]) -> None:
            for parent, child in sorted(some_bones, key=lambda bone: bone[1] in _ARM_JOINTS):
                colour = QColor(ORANGE if child in _ARM_JOINTS else _FAINT)
                painter.setPen(QPen(colour, _LINE_M * scale, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
                painter.drawLine(places[parent], places[child])

        draw(behind)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(_FAINT))
        painter.drawPolygon(*(places[joint] for joint in trunk if is_there[joint]))
        if is_there[Joint.HEAD]:
            painter.drawEllipse(places[Joint.HEAD], 0.85 * _HEAD_M * scale, _HEAD_M * scale)
        draw([bone for bone in bones if bone not in behind])
