"""The gesture legend."""

from PyQt6.QtGui import QColor, QIcon, QPixmap
from PyQt6.QtWidgets import QDialog, QVBoxLayout, QWidget

from app.colours import colour_of
from app.gui.common.table import TextTable
from app.gui.common.widgets import Text
from recorder.data.labels.classes import Classes, GestureClass

_ADVICE = (
    "A skeleton tells the groups apart far better than the classes within one. A posture is labelled on the way in."
)


class ClassTable(TextTable):
    def __init__(self) -> None:
        super().__init__("Gesture", "Key", "Label in files", "Group", "Micro-gesture", "Definition")

    def show_classes(self, classes: Classes) -> None:
        self.fill([_cells(gesture) for gesture in classes])
        for gesture, item in zip(classes, self.rows, strict=True):
            swatch = QPixmap(12, 12)
            swatch.fill(QColor(colour_of(gesture)))
            item.setIcon(0, QIcon(swatch))
        self.fit_columns()


def _cells(gesture: GestureClass) -> list[str]:
    group, is_micro = gesture.group.words if gesture.group else "", "yes" if gesture.micro_gesture else "no"
    return [gesture.name, gesture.key, gesture.label, group, is_micro, gesture.definition]


class Legend(QDialog):
    def __init__(self, parent: QWidget, classes: Classes) -> None:
        super().__init__(parent)
        self.setWindowTitle("Gesture legend")
        self.resize(1180, 440)
        table = ClassTable()
        table.show_classes(classes)
        layout = QVBoxLayout(self)
        layout.addWidget(table)
        layout.addWidget(Text(_ADVICE))
