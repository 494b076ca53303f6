"""Choosing the model: the open study's, the one from last time, or another."""

from pathlib import Path

from PyQt6.QtCore import QObject, pyqtSignal

from app.gui.shell.workspace import Workspace
from app.gui.study.actions import StudyActions
from models.recognition.model import Model, load_model
from recorder.errors import InputError


class ModelActions(QObject):
    changed = pyqtSignal()  # Outside a study. A study's model changes with the study.
    noticed = pyqtSignal(str)
    failed = pyqtSignal(str)

    def __init__(self, workspace: Workspace, studies: StudyActions) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._studies = studies

    def choose(self, folder: Path | None) -> bool:
        """Use this model, or the starter. Return False if the user would rather keep the open study's."""
        workspace = self._workspace
        workspace.require_not_recording()
        if self._studies.study:
            return self._studies.offer_model(folder)

        def chosen(model: Model) -> None:
            workspace.model = model
            workspace.settings.set("model", folder or "")
            self.changed.emit()
            self.noticed.emit(f"The model is now {model.name}. Code > Analyse again applies it to an open recording.")

        workspace.jobs.start("Loading the model", lambda: load_model(folder), chosen)
        return True

    def analyse_again(self) -> None:
        if review := self._workspace.review:
            review.analyse_again(self._workspace.model)

    def of_last_study(self) -> Model | None:
        """Open the study that was open last time, if any, and return its model."""
        try:
            return self._studies.reopen()
        except InputError as error:
            self.failed.emit(f"No study is open, because the one from last time can't be read. {error}")
            return None

    def last_chosen(self) -> Model:
        """Return the model that was last chosen outside a study, or else the starter."""
        try:
            return load_model(self._workspace.settings.path("model"))
        except InputError as error:
            self.failed.emit(f"The starter model is in use, because the one chosen last time can't be loaded. {error}")
            return load_model()
