"""The Study menu, and the study that is open."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtWidgets import QWidget

from app.gui.common.dialogs import ask_folder
from app.gui.common.jobs import Jobs
from app.gui.common.settings import Settings
from app.gui.common.widgets import action, confirm
from app.gui.study.editor import StudyEditor
from app.gui.study.overview import OverviewDialog
from app.study.plan import STUDY_FILE, PlannedPhase, Study
from app.study.toml_reading import model_of, read_study
from app.study.toml_writing import save_study
from app.tasks.batch import Batch
from app.tasks.study.overview import Overview, overview_of
from models.recognition.model import Model, load_model
from recorder.data.details import BASELINE
from recorder.errors import InputError

_SETTING = "study"


class StudyActions(QObject):
    changed = pyqtSignal(object)  # The study's model, or None once no study is open.
    listed = pyqtSignal(list)  # The recordings that the overview has shown.

    def __init__(self, window: QWidget, jobs: Jobs, settings: Settings, export: Callable[[Study], None]) -> None:
        super().__init__(window)
        self.study: Study | None = None
        self._window = window
        self._jobs = jobs
        self._settings = settings
        self._is_recording = False
        self._stop_reading = Event()
        self.overview_dialog = OverviewDialog(window)
        self.overview_dialog.outdated.connect(self._read_sessions)
        self.overview_dialog.finished.connect(lambda: self._stop_reading.set())
        item = partial(action, window)
        self.new = item("New study…", "A folder for its sessions, and their protocol", "", self._ask_new)
        self.choose = item("Open a study…", f"A folder with a {STUDY_FILE}", "", self._ask_open)
        self.edit = item("Edit the study…", "Phases, marker keys, variables, classes and model", "", self._edit)
        self.overview = item(
            "Overview…", "Each participant's phases, tracking and review", "Ctrl+U", self._show_overview
        )
        self.export = item(
            "Export the study…", "Tables for statistics, or BIDS", "", lambda: export(self._read_again())
        )
        self.close = item("Close the study", "Record without a protocol again", "", partial(self._use, None, None))
        self.groups = ((self.new, self.choose), (self.edit, self.overview, self.export), (self.close,))

    def open(self, path: Path) -> None:
        study = read_study(path)
        self._jobs.start("Opening the study", lambda: model_of(study), partial(self._use, study))

    def reopen(self) -> Model | None:
        """Open the study that was open last time, if any, and return its model."""
        if folder := self._settings.path(_SETTING):
            study = read_study(folder)
            model = model_of(study)
            self.study = study
            return model
        return None

    def reload(self, model: Model) -> None:
        """Load what another window or an editor has changed in the study's file. `model` is the one in use."""
        if self.study and (study := self._read_again()) != self.study:
            self._use(study, model if study.model_folder == self.study.model_folder else model_of(study))

    def offer_model(self, folder: Path | None) -> bool:
        """Ask whether the open study should use this model, or the starter, from now on. Return the answer."""
        study = self._read_again()
        wanted = replace(study, model=study.model_entry(folder) if folder else "")
        model = load_model(folder)
        if wanted.model_folder != study.model_folder:
            question = (
                f"The study {study.title} records with its own model, {study.model or 'the starter'}. Change it to "
                f"{model.name}? Earlier sessions that nobody has coded may then be labelled again for the tables."
            )
            if not confirm(self._window, question, "Change the study's model"):
                return False
        self._use(save_study(study, wanted), model)
        return True

    def update(self, *, is_recording: bool, is_blind: bool) -> None:
        """Enable the commands, unless a recording depends on the protocol or the coder is blind to conditions."""
        self._is_recording = is_recording
        is_free = not (is_recording or is_blind)
        for command in (self.new, self.choose):
            command.setEnabled(is_free)
        for command in (self.edit, self.overview, self.export, self.close):
            command.setEnabled(is_free and self.study is not None)
        if self.overview_dialog.isVisible() and not self.overview.isEnabled():
            self.overview_dialog.close()

    def _use(self, study: Study | None, model: Model | None) -> None:
        if self._is_recording:
            raise InputError("A recording has begun meanwhile. Stop it, and open the study again.")
        self.study = study
        self.overview_dialog.close()
        self._settings.set(_SETTING, study.folder.absolute() if study else "")
        self.changed.emit(model)

    def _ask_new(self) -> None:
        if folder := self._ask_folder("A folder for the study"):
            is_there = (folder / STUDY_FILE).exists()
            editor = StudyEditor(self._window, read_study(folder) if is_there else Study(folder))
            if not is_there:
                editor.suggest(PlannedPhase(BASELINE, 300))
            self._run(editor)

    def _ask_open(self) -> None:
        if folder := self._ask_folder("The study's folder"):
            self.open(folder)

    def _ask_folder(self, title: str) -> Path | None:
        return ask_folder(self._window, title, self.study.folder if self.study else self._settings.sessions_folder)

    def _edit(self) -> None:
        self._run(StudyEditor(self._window, self._read_again()))

    def _run(self, editor: StudyEditor) -> None:
        if editor.exec():
            self.open(editor.study.folder)
        editor.deleteLater()

    def _read_again(self) -> Study:
        """Read the open study again, since it may have been edited or moved."""
        assert self.study is not None
        if not self.study.folder.is_dir():
            raise InputError(
                f"The study's folder, {self.study.folder}, has been renamed, moved or removed. "
                "Find it with Study > Open a study."
            )
        return read_study(self.study.folder)

    def _show_overview(self) -> None:
        self._read_sessions()
        self.overview_dialog.show()
        self.overview_dialog.raise_()

    def _read_sessions(self) -> None:
        study = self._read_again()
        self._stop_reading.set()
        self._stop_reading = stop = Event()

        def show(overview: Overview) -> None:
            if not stop.is_set():
                self.overview_dialog.show_overview(study, overview)
                self.listed.emit([session.recording for session in overview.sessions])

        self.overview_dialog.show_reading(study)
        self._jobs.start("Reading the study", lambda: overview_of(Batch(self._jobs.follow, stop), study), show)
