"""A table of plain text."""

from collections.abc import Iterable
from typing import TypeVar

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QTreeWidget, QTreeWidgetItem

Value = TypeVar("Value")

_WIDEST_COLUMN = 380


class TextTable(QTreeWidget):
    def __init__(self, *columns: str) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setAlternatingRowColors(True)
        self.setHeaderLabels(columns)
        self.rows: list[QTreeWidgetItem] = []

    def fill(self, rows: list[list[str]]) -> None:
        self.clear()
        self.rows = [QTreeWidgetItem(self, cells) for cells in rows]
        self.fit_columns()

    def set_ticks(self, ticks: Iterable[bool | None]) -> None:
        """Tick or untick each row. None leaves a row without a box."""
        for item, tick in zip(self.rows, ticks, strict=True):
            if tick is not None:
                item.setCheckState(0, Qt.CheckState.Checked if tick else Qt.CheckState.Unchecked)
        self.fit_columns()

    def ticked(self, values: Iterable[Value]) -> list[Value]:
        """Return the values whose rows are ticked, given one value for each row."""
        rows = zip(values, self.rows, strict=True)
        return [value for value, item in rows if item.checkState(0) == Qt.CheckState.Checked]

    def fit_columns(self) -> None:
        for index in range(self.columnCount()):
            self.resizeColumnToContents(index)
            if index < self.columnCount() - 1:
                self.setColumnWidth(index, min(self.columnWidth(index) + 12, _WIDEST_COLUMN))
