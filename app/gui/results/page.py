"""The Results page, which offers the study's tables."""

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QWidget

from app.gui.common.widgets import Card, Text, button, column, primary, row

_ABOUT = (
    "The tables count the labels that people have corrected, and the model's where nobody has. "
    "They open in R, SPSS, JASP or a spreadsheet."
)


class ResultsPage(QWidget):
    def __init__(self, export_study: QAction) -> None:
        super().__init__()
        heading = Text("The study's tables", scale=1.4, bold=True)
        self.setLayout(column(Card(heading, Text(_ABOUT), row(primary(button(export_study)), None)), None))
