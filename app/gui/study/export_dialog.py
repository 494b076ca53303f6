"""Asking what to make of a whole study: a table, or a data set to share."""

from PyQt6.QtWidgets import QCheckBox, QDialog, QRadioButton, QSpinBox, QWidget

from app.gui.common.dialogs import dialog_buttons
from app.gui.common.widgets import Text, column, menu_text, row
from app.study.plan import Study
from app.tasks.export.tables.results import EVENTS, SUMMARY, TIDY
from app.tasks.study.sharing.share import BIDS

_CHOICES = {
    TIDY: "Tidy table: a row per recording, phase and class",
    SUMMARY: "Summary: a row per recording and phase, with stress, postures and movement",
    EVENTS: "Events: a row per gesture",
    BIDS: "Motion-BIDS for a public archive, under new codes",
}
_INDENT = 24


class StudyExportDialog(QDialog):
    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export the study")
        self.choices = {name: QRadioButton(words) for name, words in _CHOICES.items()}
        self.bin = QSpinBox()
        self.bin.setAccessibleName("Bins")
        self.bin.setRange(0, 3600)
        self.bin.setSuffix(" s")
        self.bin.setSpecialValueText("none")
        self.variables = {name: QCheckBox(menu_text(f"Share the variable {name}")) for name in study.variables}
        self.choices[TIDY].toggled.connect(self.bin.setEnabled)
        self.choices[TIDY].setChecked(True)
        for box in self.variables.values():
            box.setEnabled(False)
            self.choices[BIDS].toggled.connect(box.setEnabled)
        bins, variables = row(Text("Bins:", wrap=False), self.bin, None), column(*self.variables.values())
        for indented in (bins, variables):
            indented.setContentsMargins(_INDENT, 0, 0, 0)
        tidy, *others = self.choices.values()
        self.setLayout(column(tidy, bins, *others, variables, dialog_buttons(self), margin=12))

    @property
    def export_format(self) -> str:
        return next(name for name, choice in self.choices.items() if choice.isChecked())

    @property
    def bin_s(self) -> float | None:
        return (self.bin.value() or None) if self.export_format == TIDY else None

    @property
    def shared_variables(self) -> list[str]:
        return [name for name, box in self.variables.items() if box.isChecked()]
