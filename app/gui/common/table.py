"""A table of plain text."""

from PyQt6.QtWidgets import QTreeWidget, QTreeWidgetItem

_WIDEST_COLUMN = 380


class Table(QTreeWidget):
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

    def fit_columns(self) -> None:
        for index in range(self.columnCount()):
            self.resizeColumnToContents(index)
            if index < self.columnCount() - 1:
                self.setColumnWidth(index, min(self.columnWidth(index) + 12, _WIDEST_COLUMN))
