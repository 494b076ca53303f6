"""Enabling and disabling controls, so that each disabled one says why."""

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QToolButton, QWidget

Need = tuple[object, str]  # Something that must be true, and the sentence that the user reads while it is not.

NO_RECORDING = "Open a recording first."
NO_SOURCE = "Monitor the Kinect, a camera or the demo first."
NO_STUDY = "Open a study first, or make a new one."
WHILE_RECORDING = "Stop the recording first."
WHILE_BLIND = "This could give a condition away to a blind coder. To leave blind coding, choose Code > Code as."
WHILE_HIDDEN = "The labels are hidden. F9 shows them again."
WHILE_LABELLING = "Wait until the recording has been labelled."

_REASON = "whyDisabled"


def enable_if(control: QAction | QWidget, *needs: Need) -> None:
    """Enable a control if every need is met. Otherwise disable it, and begin its tooltip with the first reason."""
    reason = next((why for is_met, why in needs if not is_met), "")
    if reason != (earlier := why_disabled(control)):
        tip = control.toolTip().removeprefix(earlier).lstrip("\n")
        control.setProperty(_REASON, reason)
        control.setToolTip("\n".join(filter(None, (reason, tip))))
    control.setEnabled(not reason)


def why_disabled(control: QAction | QWidget) -> str:
    """Return the reason for which a control is disabled, or an empty text."""
    command = control.defaultAction() if isinstance(control, QToolButton) else None
    return str((command or control).property(_REASON) or "")
