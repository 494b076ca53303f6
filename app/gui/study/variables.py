"""A field for each of a study's variables."""

from collections.abc import Mapping

from PyQt6.QtWidgets import QComboBox, QLineEdit

from app.study.plan import Study


class VariableFields:
    """A field for each variable: a list if the study names its values, or else a box to type in."""

    def __init__(self, study: Study) -> None:
        self.fields: dict[str, QComboBox | QLineEdit] = {}
        for name, values in study.variables.items():
            field = self.fields[name] = QComboBox() if values else QLineEdit()
            field.setAccessibleName(name)
            if isinstance(field, QComboBox):
                field.addItems(["", *values])
            else:
                field.setMaximumWidth(110)

    @property
    def values(self) -> dict[str, str]:
        """The values by variable, with an empty text for each that isn't set."""
        return {
            name: field.currentText() if isinstance(field, QComboBox) else field.text().strip()
            for name, field in self.fields.items()
        }

    def show(self, values: Mapping[str, str]) -> None:
        for name, field in self.fields.items():
            value = values.get(name, "")
            if isinstance(field, QLineEdit):
                field.setText(value)
                continue
            if field.findText(value) < 0:
                field.addItem(value)  # The study no longer lists it, but the session keeps it.
            field.setCurrentIndex(field.findText(value))
