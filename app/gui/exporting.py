"""The Export menu."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QFileDialog, QInputDialog, QWidget

from app.coding.review import Review
from app.gui.jobs import Jobs
from app.gui.settings import Settings
from app.gui.widgets import action, confirm
from app.tasks.export import StudyExport
from app.tasks.summary import SUMMARY_FILE
from app.tasks.writers import links_video, suffixes_of
from models.analysis import with_labels
from models.recognition.model import Model
from recorder.data.export import Video
from recorder.errors import InputError
from recorder.formats.finding import find_recordings

_FORMATS = {
    "csv": ("Tables (CSV)…", "Events, markers, phases, stress, joints and the summary", "Ctrl+E"),
    "elan": ("ELAN…", "An annotation file, with a linked video if you like", ""),
    "smg": ("SMG archive…", "The layout of the SMG data set", ""),
    "picture": ("Picture of the timeline…", "A figure for a paper", ""),
}
_NO_MARKER = "None: the video starts with the recording"


class Exporting:
    def __init__(
        self, window: QWidget, jobs: Jobs, settings: Settings, tell: Callable[[str], None], model: Callable[[], Model]
    ) -> None:
        self._window, self._jobs, self._settings, self._tell, self._model = (window, jobs, settings, tell, model)
        self._review: Review | None = None
        self.formats = {kind: action(window, *words, partial(self._export, kind)) for kind, words in _FORMATS.items()}
        self.study = action(
            window, "A whole study…", "One summary.csv for a folder of sessions", "", self._export_study
        )

    def attach(self, review: Review | None) -> None:
        self._review = review
        for command in self.formats.values():
            command.setEnabled(review is not None)

    def _export(self, export_format: str) -> None:
        if (review := self._review) is None:
            return
        if review.activity:
            raise InputError(f"{review.activity} is under way. Export when it ends.")
        destination = self._ask_destination(export_format, review.name)
        if destination is None:
            return
        video = None
        if links_video(export_format) and (film := self._ask_film()):
            video = self._ask_alignment(film, review)
            if video is None:
                return
        study = StudyExport(export_format, destination, [review.recording], review.model, review.options, video=video)
        study.named = [(review.recording, review.name)]
        taken = [path for path in study.files if path.exists()]
        if (
            taken
            and not suffixes_of(export_format)
            and not confirm(self._window, f"{taken[0]} already exists.", "Replace")
        ):
            return
        labels = review.labels

        def write() -> str:
            analysis = with_labels(review.recording, labels, review.model, review.options)
            study.export_one((review.recording, review.name), replace(analysis, name=review.name))
            study.finish()
            return f"Exported the {labels.name} labels to {destination}"

        self._jobs.start("Exporting", write, self._tell)

    def _export_study(self) -> None:
        folder = QFileDialog.getExistingDirectory(
            self._window, "The study's folder", str(self._settings.sessions_folder)
        )
        if not folder or not (path := self._ask_file(Path(folder) / SUMMARY_FILE, (".csv",))):
            return

        def write() -> str:
            study = StudyExport("summary", path, find_recordings([Path(folder)]), self._model())
            failures = []
            for named in study.named:
                try:
                    study.export_one(named)
                except InputError as error:
                    failures.append(f"Left out: {error}")
            done = f"{len(study.named) - len(failures)} of {len(study.named)} recordings are summarised in {path}."
            if warnings := list(filter(None, (study.finish(), *failures[:3]))):
                raise InputError(" ".join((done, *warnings)))
            return done

        self._jobs.start("Summarising the study", write, self._tell)

    def _ask_destination(self, export_format: str, name: str) -> Path | None:
        folder = self._settings.path("export_folder") or Path.home()
        if suffixes := suffixes_of(export_format):
            return self._ask_file(folder / f"{name}{suffixes[0]}", suffixes)
        if chosen := QFileDialog.getExistingDirectory(self._window, "Export into", str(folder)):
            self._settings.set("export_folder", chosen)
        return Path(chosen) if chosen else None

    def _ask_file(self, suggestion: Path, suffixes: tuple[str, ...]) -> Path | None:
        chosen, _ = QFileDialog.getSaveFileName(
            self._window, "Export as", str(suggestion), " ".join(f"*{suffix}" for suffix in suffixes)
        )
        if not chosen:
            return None
        path = Path(chosen)
        self._settings.set("export_folder", path.parent)
        if path.suffix.lower() in suffixes:
            return path
        # The dialog asked about replacing the name as typed, not this one.
        path = Path(chosen + suffixes[0])
        return path if not path.exists() or confirm(self._window, f"{path} already exists.", "Replace") else None

    def _ask_film(self) -> Path | None:
        chosen, _ = QFileDialog.getOpenFileName(self._window, "Link a video, or cancel for none")
        return Path(chosen) if chosen else None

    def _ask_alignment(self, film: Path, review: Review) -> Video | None:
        """None if the user cancels."""
        markers = list(dict.fromkeys(marker.text for marker in review.details.markers))
        if not markers:
            return Video(film)
        marker, is_chosen = QInputDialog.getItem(
            self._window, "Align the video", "A marker that can be seen in the video:", [*markers, _NO_MARKER], 0, False
        )
        if is_chosen and marker == _NO_MARKER:
            return Video(film)
        if is_chosen:
            seconds, is_chosen = QInputDialog.getDouble(
                self._window, "Align the video", "Its time in the video, in seconds:", 0, 0, 1e6, 2
            )
        return Video(film, marker, seconds) if is_chosen else None
