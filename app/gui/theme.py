"""The light and dark palettes."""

from PyQt6.QtGui import QColor, QPalette
from PyQt6.QtWidgets import QApplication

from app.colours import BLUE

_Role = QPalette.ColorRole
_COLOURS = {  # (light, dark)
    (_Role.Window, _Role.Button): ("#F1F2F4", "#26292E"),
    (_Role.Base, _Role.ToolTipBase): ("#FFFFFF", "#17191C"),
    (_Role.AlternateBase,): ("#F4F6F8", "#1F2226"),
    (_Role.Text, _Role.WindowText, _Role.ButtonText, _Role.ToolTipText): ("#1B1D21", "#E8EAED"),
    (_Role.PlaceholderText,): ("#666C75", "#9AA0A8"),
    (_Role.Mid,): ("#C9CDD3", "#4A4F57"),
    (_Role.Highlight,): (BLUE, BLUE),
    (_Role.HighlightedText,): ("#FFFFFF", "#FFFFFF"),
}


def apply_theme(is_dark: bool) -> None:
    palette = QPalette(QColor(_COLOURS[_Role.Window, _Role.Button][is_dark]))
    for roles, colours in _COLOURS.items():
        for role in roles:
            palette.setColor(role, QColor(colours[is_dark]))
    for role in (_Role.Text, _Role.WindowText, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#8B9098"))
    QApplication.setPalette(palette)
