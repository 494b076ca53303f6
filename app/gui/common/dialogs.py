"""A dialog that stays open, and says why, until what was entered is right."""

from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QVBoxLayout, QWidget

from app.gui.common.widgets import Text
from recorder.errors import InputError


class FormDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, *, may_cancel: bool = True) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(520)
        self.form = QFormLayout()
        self.problem = Text(bold=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok)
        if may_cancel:
            buttons.addButton(QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addLayout(self.form)
        layout.addWidget(self.problem)
        layout.addWidget(buttons)

    def check(self) -> None:
        """Raises an `InputError` to keep the dialog open."""

    def accept(self) -> None:
        try:
            self.check()
        except InputError as error:
            self.problem.setText(str(error))
        else:
            super().accept()
