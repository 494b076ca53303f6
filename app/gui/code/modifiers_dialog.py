"""Choosing an event's modifiers, such as the hand that made it."""

from collections.abc import Mapping, Sequence

from PyQt6.QtWidgets import QComboBox, QWidget

from app.gui.common.dialogs import FormDialog
from app.gui.common.widgets import Text
from recorder.data.labels.modifiers import Modifiers


class ModifiersDialog(FormDialog):
    """A list for each modifier. Typing a value's first letter chooses it, and Enter saves."""

    def __init__(self, parent: QWidget, name: str, offered: Mapping[str, Sequence[str]], seen: Modifiers) -> None:
        super().__init__(parent, "Modifiers")
        self._seen = seen
        self.fields: dict[str, QComboBox] = {}
        self.form.addRow(Text(name, bold=True))
        for modifier, values in offered.items():
            field = self.fields[modifier] = QComboBox()
            field.setAccessibleName(modifier)
            field.addItems(dict.fromkeys(["", *values, seen.get(modifier, "")]))
            field.setCurrentText(seen.get(modifier, ""))
            self.form.addRow(modifier, field)
        self.form.addRow(Text("Type a value's first letter. Tab goes to the next, and Enter saves.", quiet=True))
        next(iter(self.fields.values())).setFocus()

    @property
    def modifiers(self) -> Modifiers:
        chosen = {name: field.currentText() for name, field in self.fields.items()}
        return {**self._seen, **{name: value for name, value in chosen.items() if value or name in self._seen}}
