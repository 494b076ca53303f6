"""Showing which order of the study's phases the next recording will have."""

from PyQt6.QtCore import QEvent
from PyQt6.QtWidgets import QComboBox

from app.gui.common.widgets import confirm
from app.study.orders import next_order
from app.study.plan import Study
from recorder.errors import InputError


class OrderField(QComboBox):
    """A list of the orders, with the one whose turn it is first. The experimenter may choose another."""

    def __init__(self, study: Study, participant: str, chosen: str = "") -> None:
        super().__init__()
        self._study, self._participant, self._in_turn = study, participant, ""
        self.setAccessibleName("Order")
        self.setToolTip("Participants get the orders in turn. Choosing another is made up for by later ones.")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.addItems(["In turn", *map(self._words, study.orders)])
        self.setCurrentIndex(["", *study.orders].index(study.order_name(chosen) or ""))
        self.show_turn()

    @property
    def chosen(self) -> str:
        """The order that the experimenter has chosen, or nothing for the one in turn."""
        return ["", *self._study.orders][self.currentIndex()]

    def show_turn(self, participant: str | None = None) -> None:
        """Look again whose turn it is, for this participant or the last one named."""
        self._participant = self._participant if participant is None else participant
        try:
            self._in_turn = next_order(self._study, self._participant)
        except InputError:  # The folder has gone, which Record will say.
            return
        self.setItemText(0, f"In turn, {self._words(self._in_turn)}")

    def confirm_turn(self, participant: str) -> bool:
        """Return whether to record, after asking if the turn has passed to another order than the one shown."""
        shown = self._in_turn
        self.show_turn(participant)
        if self.chosen or shown in ("", self._in_turn):
            return True
        question = f"The study's sessions have changed, so the order is no longer {shown}, but "
        return confirm(self, f"{question}{self._words(self._in_turn)}.", f"Record in order {self._in_turn}")

    def event(self, event: QEvent | None) -> bool:
        # Meanwhile someone may have been withdrawn on another page, or recorded in another window.
        if event and event.type() in (QEvent.Type.Show, QEvent.Type.WindowActivate) and self.isVisible():
            self.show_turn()
        return super().event(event)

    def _words(self, order: str) -> str:
        phases = self._study.phases_in(order)
        return f"{order}: {', '.join(f'{one.name} ({one.condition})' if one.condition else one.name for one in phases)}"
