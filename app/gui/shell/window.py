"""The main window: it opens sources and recordings, and pulls their newest state on a timer."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PyQt6.QtWidgets import QMainWindow, QStackedWidget, QStatusBar, QWidget

from app.coding.blindness import blind_order
from app.coding.review import Review
from app.gui.code.coders.actions import CoderActions
from app.gui.common.jobs import Jobs
from app.gui.common.settings import Settings
from app.gui.common.widgets import Text, column, confirm, push_button
from app.gui.record.camera_dialog import CameraDialog
from app.gui.record.page import MonitorPage
from app.gui.shell.baseline_actions import BaselineActions
from app.gui.shell.error_banner import ErrorBanner
from app.gui.shell.export_actions import ExportActions
from app.gui.shell.hints_dialog import ask, start_asking
from app.gui.shell.menus import Menus
from app.gui.shell.merge_actions import MergeActions
from app.gui.shell.open_recordings import OpenRecordings
from app.gui.study.actions import StudyActions
from app.gui.teach.window import TeachingWindow
from app.gui.views.legend import Legend
from app.live.monitor import Monitor
from app.live.sources import RehearsalSource, open_source
from app.study.copies import corrections_folder, with_copies
from app.study.recordings import find_one_recording, find_recordings
from app.study.video_recording import with_video_frames
from app.tasks.batch import Batch
from models.analysis import measure_baseline
from models.recognition.model import Model, load_model
from models.stress.baseline import StressOptions
from recorder.data.copies.combined import resolve_copies
from recorder.data.details import EarlierBaseline
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.files.hints import Hints, MissingHintError
from recorder.live.sources import Source

_TICK_MS = 33
_NOTICE_MS = 20_000


class Window(QMainWindow):
    def __init__(self, model: Model | None = None, options: StressOptions = StressOptions()) -> None:
        """Build the window, with the model chosen last time unless one is given."""
        super().__init__()
        self.settings = Settings()
        self.closes_at_end = self.must_close = False
        self._last_monitor: Monitor | None = None
        self.problem = ErrorBanner(self)
        self.jobs = Jobs(lambda text: self.problem.say_while(self._redacted(text)))
        self.monitor_page = MonitorPage(self.settings, lambda: self.studies.reload(self.model))
        self.open_recordings = OpenRecordings()
        self.replay_page = self.open_recordings.replay_page
        self.baselines = BaselineActions(options, self.monitor_page, self.replay_page)
        self.exporting = ExportActions(
            self, self.jobs, self.settings, self.tell, lambda: (self.model, self.baselines.model_only)
        )
        self.coders = CoderActions(self, self.settings, self.jobs, self.replay_page)
        self.studies = StudyActions(self, self.jobs, self.settings, self.exporting.export_study)
        self.model = model or self._remembered_study() or self._remembered_model()
        self.merging = MergeActions(self, self.jobs, self.settings, self.tell)
        self.menus = Menus(
            self.settings, self.monitor_page, self.replay_page, self.exporting, self.coders, self.studies, self.merging
        )
        self.teaching = TeachingWindow(self, self)
        self._welcome = self.menus.welcome_page()
        self._pages = QStackedWidget()
        self._status = QStatusBar()
        self._activity = Text(wrap=False)
        self.cancel = push_button("Cancel", self.jobs.cancel)
        self._connect_parts()
        self._connect_menus()
        self._lay_out()
        self._show(None, None)
        self.timer = QTimer(self)
        self.timer.setTimerType(Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.refresh)
        self.timer.start(_TICK_MS)

    def refresh(self) -> None:
        self.jobs.collect()
        self.monitor_page.refresh()
        self.open_recordings.refresh()
        self.teaching.refresh()
        self.problem.refresh()
        monitor = self.monitor_page.monitor
        self.coders.update(
            self.open_recordings.review, monitor.run.details if monitor and self.monitor_page.is_recording else None
        )
        self.studies.update(is_recording=self.monitor_page.is_recording, is_blind=self.coders.coder.is_blind)
        study = f"Study: {self.studies.study.title}    " if self.studies.study else ""
        self._activity.setText(f"{self.jobs.activity}…" if self.jobs.activity else f"{study}Model: {self.model.name}")
        self.cancel.setVisible(self.jobs.can_cancel)
        if self.closes_at_end and monitor and monitor.has_ended:
            self.close_now()

    def tell(self, text: str) -> None:
        self._status.showMessage(self._redacted(text), _NOTICE_MS)

    def complain(self, text: str) -> None:
        self.problem.say(self._redacted(text))

    def refuse(self, text: str) -> None:
        """Say why a command did nothing, for as long as things stand as they do."""
        situation = self._situation()
        self.problem.say_while(self._redacted(text), lambda: self._situation() == situation)

    def watch(self, source_name: str, hints: Hints | None = None) -> None:
        self._require_not_recording()
        try:
            self.watch_source(open_source(source_name, hints=hints))
        except MissingHintError as question:
            ask(self, question, hints, partial(self.watch, source_name))

    def choose_camera(self) -> None:
        self._require_not_recording()
        if (dialog := CameraDialog(self)).exec():
            self.watch_camera(*dialog.choice())

    def watch_camera(self, source_name: str, hints: Hints) -> None:
        """Monitor a camera. Switching one on takes seconds, so it is done in the background."""
        previous = self._last_monitor

        def switch_on() -> Source:
            if previous:
                previous.stop()  # It may have this very camera.
            return open_source(source_name, hints=hints)

        def watch(source: Source) -> None:
            self._require_not_recording()
            self.watch_source(source)

        self._require_not_recording()
        self._leave()
        start_asking(self, self.jobs, "Switching the camera on", lambda _: switch_on(), watch)

    def watch_source(self, source: Source) -> None:
        self.start_monitor(Monitor(source, self.model, self.baselines.for_next))

    def start_monitor(self, monitor: Monitor) -> None:
        previous = self._last_monitor

        def start() -> None:
            if previous:
                previous.stop()  # Both share the one sensor, and its closing would close it for the new one too.
            monitor.start()

        self._leave()
        monitor.study = self.studies.study
        self._note_watcher(monitor)
        self._last_monitor = monitor
        self._show(monitor, None)
        self.jobs.start("Preparing", start)

    def open(self, path: Path, hints: Hints | None = None) -> None:
        self._require_not_recording()
        remember = partial(self.settings.remember, path)
        self.jobs.start("Opening", partial(find_recordings, [path], hints), partial(self.review, then=remember))

    def review(
        self,
        found: Sequence[Recording],
        first: Recording | None = None,
        then: Callable[[], None] = lambda: None,
        options: StressOptions | None = None,
    ) -> None:
        """List these recordings, and open `first` or else the one at the top."""

        def open_first(recordings: Sequence[Recording]) -> None:
            self._open_listed(found, recordings, recordings.index(first) if first else 0, then, options)

        if self.coders.coder.is_blind and len(found) > 1:
            self.jobs.start("Opening", partial(blind_order, found), open_first)
        else:
            open_first(found)

    def _open_listed(
        self,
        found: Sequence[Recording],
        recordings: Sequence[Recording],
        index: int,
        then: Callable[[], None] = lambda: None,
        options: StressOptions | None = None,
    ) -> None:
        def opened(review: Review) -> None:
            if self.monitor_page.is_recording or not self.coders.is_seated(review.coder):
                review.close()
                return
            self._leave()
            self.open_recordings.list_samples(found, recordings, index, review.blindness)
            self._show(None, review)
            then()

        self.open_recordings.name_open_sample()  # Should this one fail to open, that one goes on showing.
        folder, chosen = corrections_folder(), options or self.baselines.model_only

        def read(hints: Hints | None) -> Review:
            recording = find_one_recording(Path(recordings[index].origin), hints) if hints else recordings[index]
            batch = self.jobs.cancellable_batch()
            batch.show_estimation([recording])
            (recording,) = map(with_video_frames, resolve_copies([recording], [one for one in found if one.is_session]))
            recording.underlying.require_hints()
            coder = self.coders.seat_for(recording)  # In a video, that estimates until someone has been seen.
            Batch().show_estimation([recording])  # From here on, the review has a Cancel of its own.
            return Review(recording, self.model, chosen, folder, coder)

        start_asking(self, self.jobs, "Opening", read, opened)

    def choose_model(self, folder: Path | None) -> bool:
        """Use this model, or the starter. Return False if the user would rather keep the open study's."""
        self._require_not_recording()
        if self.studies.study:
            return self.studies.offer_model(folder)

        def chosen(model: Model) -> None:
            self.model = model
            self.settings.set("model", folder or "")
            self._restart_monitor()
            self.tell(f"The model is now {model.name}. Analysis > Analyse again applies it to an open recording.")

        self.jobs.start("Loading the model", lambda: load_model(folder), chosen)
        return True

    def choose_baseline(self, path: Path) -> None:
        self._require_not_recording()

        def count(hints: Hints | None) -> EarlierBaseline:
            recording = with_copies(find_one_recording(path, hints))
            self.jobs.cancellable_batch().show_estimation([recording])
            return measure_baseline(recording, self.model)

        start_asking(self, self.jobs, "Counting the baseline", count, self.use_baseline)

    def use_baseline(self, baseline: EarlierBaseline | None) -> None:
        self._require_not_recording()
        self.baselines.use(baseline)

    def analyse_again(self) -> None:
        if review := self.open_recordings.review:
            review.analyse_again(self.model)

    def show_legend(self) -> None:
        review = self.open_recordings.review
        Legend(self, review.labels.classes if review else self.model.classes).show()

    def close_now(self) -> None:
        """Close the window without asking, as a termination signal demands."""
        self.must_close = True
        self.close()

    def closeEvent(self, event: QCloseEvent | None) -> None:
        is_recording = self.monitor_page.is_recording and not self.must_close
        if is_recording and not confirm(self, "A recording is running.", "Stop recording and quit"):
            if event:
                event.ignore()
            return
        self.teaching.finish()
        self._leave()
        self.timer.stop()
        self.studies.overview_dialog.close()
        self.settings.set("geometry", self.saveGeometry())
        self.jobs.finish()

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and _dropped_path(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event and (path := _dropped_path(event)):
            self.open(path)

    def _lay_out(self) -> None:
        for page in (self._welcome, self.monitor_page, self.open_recordings):
            self._pages.addWidget(page)
        centre = QWidget()
        layout = column(self._pages, stretch=self._pages)
        layout.setContentsMargins(6, 4, 6, 0)
        centre.setLayout(layout)
        self.setCentralWidget(centre)
        self.setMenuBar(self.menus)
        self.setStatusBar(self._status)
        self._status.addPermanentWidget(self.monitor_page.streaming.sign)
        self._status.addPermanentWidget(self.monitor_page.video.sign)
        self._status.addPermanentWidget(self._activity)
        self._status.addPermanentWidget(self.cancel)
        self.cancel.hide()
        self.setAcceptDrops(True)
        self.resize(1300, 690)
        self.restoreGeometry(self.settings.geometry)

    def _connect_parts(self) -> None:
        self.installEventFilter(self.replay_page.keys)
        for page in (self.monitor_page, *self.open_recordings.pages):
            page.noticed.connect(self.tell)
            page.failed.connect(self.complain)
        for page in self.open_recordings.pages:
            page.sample_chosen.connect(
                lambda index: self._open_listed(self.open_recordings.found, self.open_recordings.recordings, index)
            )
        self.replay_page.person_chosen.connect(self.open)
        self.monitor_page.recorded.connect(self.settings.remember)
        self.monitor_page.review_wanted.connect(self.open)
        self.monitor_page.rescued.connect(self.problem.clear)
        self.baselines.changed.connect(self._restart_monitor)
        self.baselines.noticed.connect(self.tell)
        self.studies.changed.connect(self._follow_study)
        self.studies.overview_dialog.opened.connect(self.open)
        self.studies.listed.connect(self.coders.note_shown)
        self.coders.changed.connect(self._reopen)

    def _connect_menus(self) -> None:
        menus = self.menus
        menus.recording_chosen.connect(self.open)
        menus.source_chosen.connect(self.watch)
        menus.camera.triggered.connect(self.choose_camera)
        menus.model_chosen.connect(self.choose_model)
        menus.baseline_chosen.connect(self.choose_baseline)
        menus.teaching_chosen.connect(self.teaching.open_at)
        menus.no_baseline.triggered.connect(lambda: self.use_baseline(None))
        menus.again.triggered.connect(self.analyse_again)
        menus.legend.triggered.connect(self.show_legend)
        menus.quit.triggered.connect(self.close)

    def _remembered_study(self) -> Model | None:
        try:
            model = self.studies.reopen()
        except InputError as error:
            self.complain(f"No study is open, because the one from last time can't be read. {error}")
            return None
        self.monitor_page.protocol_bar.use(self.studies.study)
        return model

    def _follow_study(self, model: Model | None) -> None:
        study = self.studies.study
        self.model = model or self._remembered_model()
        self.monitor_page.protocol_bar.use(study)
        monitor = self.monitor_page.monitor
        if monitor and monitor.model.hash == self.model.for_space(monitor.model.card.space).hash:
            monitor.study = study
        else:
            self._restart_monitor()
        self.tell(f"Recordings now go to {study.folder if study else self.settings.sessions_folder}")

    def _remembered_model(self) -> Model:
        try:
            return load_model(self.settings.path("model"))
        except InputError as error:
            self.complain(f"The starter model is in use, because the model chosen last time can't be loaded. {error}")
            return load_model()

    def _require_not_recording(self) -> None:
        if self.monitor_page.is_recording:
            raise InputError("Stop the recording first.")
        self.problem.clear()

    def _redacted(self, text: str) -> str:
        return text if self.monitor_page.monitor else self.coders.coder.blindness.message(text)

    def _situation(self) -> tuple[object, ...]:
        review = self.open_recordings.review
        coding = (review.activity, review.shown, id(review.history.saved)) if review else ()
        return (self.monitor_page.monitor, self.monitor_page.is_recording, review, *coding)

    def _reopen(self) -> None:
        """Open the recording again for a new coder, leaving nothing of the last one's on the screen."""
        review = self.open_recordings.review
        monitor = self.monitor_page.monitor
        if monitor and not (self.coders.coder.is_blind and isinstance(monitor.source, RehearsalSource)):
            self.monitor_page.dismiss_summary()
            self._note_watcher(monitor)
            self._enable_commands(None)
        else:
            self._leave()
        self.problem.clear()
        self.tell("")
        if review:
            self.review(
                self.open_recordings.found,
                self.open_recordings.recordings[self.open_recordings.index],
                options=review.options,
            )

    def _restart_monitor(self) -> None:
        if (monitor := self.monitor_page.monitor) and not self.monitor_page.is_recording:
            self._leave()  # If the new model can't read this sensor, the old monitor must not go on in its place.
            self.watch_source(monitor.source.afresh())

    def _note_watcher(self, monitor: Monitor) -> None:
        """Record that the coder sees the labels of what this monitor plays or records."""
        monitor.watcher = self.coders.coder.name
        if isinstance(monitor.source, RehearsalSource):
            self.coders.note_shown([monitor.source.recording])

    def _leave(self) -> None:
        """Close what is open."""
        if self.open_recordings.review:
            self.open_recordings.review.close()
        if monitor := self.monitor_page.monitor:
            if monitor.run.writer:
                self.settings.remember(monitor.run.writer.path)
            self.jobs.start("Stopping", monitor.stop)
        self._show(None, None)

    def _show(self, monitor: Monitor | None, review: Review | None) -> None:
        self.monitor_page.attach(monitor)
        self.open_recordings.attach(review, is_rating=self.coders.rate.isChecked())
        self._enable_commands(review)
        self._pages.setCurrentWidget(
            self.monitor_page if monitor else self.open_recordings if review else self._welcome
        )
        name = monitor.source.name if monitor else review.name if review else ""
        self.setWindowTitle(f"{name} – smglive" if name else "smglive")

    def _enable_commands(self, review: Review | None) -> None:
        is_sighted = not self.coders.coder.is_blind
        self.exporting.attach(review if is_sighted else None)
        self.menus.again.setEnabled(review is not None and is_sighted)
        for command in self.menus.not_for_blind:
            command.setEnabled(is_sighted)
        if not is_sighted:
            self.teaching.hide()  # It lists recordings by name, with their people and gestures.


def _dropped_path(event: QDropEvent) -> Path | None:
    data = event.mimeData()
    return next((Path(url.toLocalFile()) for url in (data.urls() if data else ()) if url.isLocalFile()), None)
