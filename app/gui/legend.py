"""The gesture legend."""

from PyQt6.QtGui import QColor, QIcon, QPixmap
from PyQt6.QtWidgets import QDialog, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from app.colours import colour_of
from app.gui.widgets import Text
from recorder.data.classes import Classes

_COLUMNS = ("Gesture", "Label in files", "Group", "Counts toward stress")
_ADVICE = (
    "A skeleton tells the groups apart far better than the classes within one. A posture is labelled on the way in."
)


class Legend(QDialog):
    def __init__(self, parent: QWidget, classes: Classes) -> None:
        super().__init__(parent)
        self.setWindowTitle("Gesture legend")
        self.resize(700, 440)
        table = QTreeWidget()
        table.setRootIsDecorated(False)
        table.setHeaderLabels(_COLUMNS)
        for gesture in classes:
            group = gesture.group.replace("_", " ") if gesture.group else ""
            counts = "yes" if gesture.micro_gesture else "no"
            item = QTreeWidgetItem(table, [gesture.name, gesture.label, group, counts])
            swatch = QPixmap(12, 12)
            swatch.fill(QColor(colour_of(gesture)))
            item.setIcon(0, QIcon(swatch))
        for index in range(len(_COLUMNS)):
            table.resizeColumnToContents(index)
        layout = QVBoxLayout(self)
        layout.addWidget(table)
        layout.addWidget(Text(_ADVICE))
