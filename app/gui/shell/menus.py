"""The menu bar, and the page that shows while nothing is open."""

from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import version
from pathlib import Path

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QMenu, QMenuBar, QMessageBox, QWidget

from app.gui.code.coders.actions import CoderActions
from app.gui.code.page import ReplayPage
from app.gui.common.dialogs import VIDEO_PATTERNS, ask_file, ask_folder
from app.gui.common.settings import Settings
from app.gui.common.theme import apply_theme
from app.gui.common.widgets import Text, action, button, column, menu_text, row
from app.gui.record.page import MonitorPage
from app.gui.shell.export_actions import ExportActions
from app.gui.shell.merge_actions import MergeActions
from app.gui.study.actions import StudyActions
from app.live.sources import DEMO, KINECT
from models.stress.estimate import CAUTION

_RECORDINGS = f"Recordings (*.smglive *.zip *.csv *.tsv *.txt *.dat *.skeleton {VIDEO_PATTERNS});;All files (*)"
_TEACHING = (
    ("Teach a gesture…", "Add or edit a class, and record it with prompts", "Ctrl+T"),
    ("Check the model on your own people…", "What it finds, confuses and misses", ""),
    ("Train a model…", "From guided or corrected recordings", ""),
)
_WELCOME = (
    "Monitor a Kinect V2 or a camera, or open a recording to replay and correct it.\n"
    "You can also drop a session, a zip or a folder here."
)


class Menus(QMenuBar):
    """The menu bar, which asks for any file or folder that a command needs and passes it on in a signal."""

    recording_chosen = pyqtSignal(Path)
    source_chosen = pyqtSignal(str)
    model_chosen = pyqtSignal(object)  # A folder, or None for the starter.
    baseline_chosen = pyqtSignal(Path)
    teaching_chosen = pyqtSignal(int)  # The step to open at.

    def __init__(
        self,
        settings: Settings,
        monitor: MonitorPage,
        replay: ReplayPage,
        exporting: ExportActions,
        coders: CoderActions,
        studies: StudyActions,
        merging: MergeActions,
    ) -> None:
        super().__init__()
        self._settings = settings
        self._code_as = replay.code_as
        item = partial(action, self)

        open_file = partial(self._ask_file, self.recording_chosen.emit)
        open_folder = partial(self._ask_folder, self.recording_chosen.emit)
        keep_folder = partial(self._ask_folder, partial(settings.set, "sessions_folder"))
        self.open = item(
            "Open a recording…", "A session, a zip or a skeleton file", QKeySequence.StandardKey.Open, open_file
        )
        self.open_folder = item("Open a folder…", "A sample or a folder of recordings", "Ctrl+Shift+O", open_folder)
        self.recent = QMenu("Open &recent", self)
        self.recent.aboutToShow.connect(self._list_recent)
        folder = item("Folder for new sessions…", "Where recordings go", "", keep_folder)
        self.quit = item("Quit", "Close smglive", "Ctrl+Q")
        self._add("&File", (self.open, self.open_folder, self.recent), (merging.command, folder), (self.quit,))

        watch = self.source_chosen.emit
        watch_file = partial(self._ask_file, lambda path: watch(str(path)))
        self.kinect = item("Monitor the Kinect", "Watch the sensor live", "Ctrl+K", partial(watch, KINECT))
        self.camera = item("Monitor a camera…", "Choose a webcam, and switch it on", "Ctrl+Shift+K")
        self.demo = item("Play the demo", "A simulated person", "Ctrl+D", partial(watch, DEMO))
        rehearse = item("Rehearse with a recording…", "Play it as if live", "", watch_file)
        switches = (monitor.video.switch, monitor.streaming.switch)
        self._add("&Monitor", (self.kinect, self.camera, self.demo, rehearse), monitor.commands, switches)
        self._add("&Study", *studies.groups, monitor.protocol_bar.commands)
        self._add("&Replay", replay.transport.commands)
        self._add("V&ideo", *replay.video.commands)
        self._add("&Correct", *replay.correcting.groups)
        self._add("C&oders", *coders.groups)
        self._add("E&xport", exporting.formats.values(), (exporting.study,))

        use_model = self.model_chosen.emit
        ask_baseline = partial(self._ask_file, self.baseline_chosen.emit)
        choose = item("Choose a model…", "A folder from `smglive train`", "", partial(self._ask_folder, use_model))
        starter = item("Use the starter model", "The one that comes with smglive", "", partial(use_model, None))
        self.again = item("Analyse again", "Label this recording with the chosen model", "")
        baseline = item("Baseline from an earlier recording…", "Of the same person", "", ask_baseline)
        self.no_baseline = item("No earlier baseline", "Stop using one from an earlier recording", "")
        self._add("&Analysis", (choose, starter), (self.again, baseline, self.no_baseline))

        self.teach = [item(*words, partial(self.teaching_chosen.emit, step)) for step, words in enumerate(_TEACHING)]
        self._add("&Teach", self.teach)
        self.not_for_blind: list[QAction | QMenu] = [self.recent, rehearse, exporting.study, choose, starter]
        self.not_for_blind += (baseline, self.no_baseline, merging.command, *self.teach)

        self.hide_labels = item("Hide labels and stress", "For when the participant can see the screen", "F9")
        self.dark = item("Dark theme", "Light text on dark", "")
        self._make_switch(self.hide_labels, "blind", monitor.stage.hide_labels, replay.stage.hide_labels)
        self._make_switch(self.dark, "dark", apply_theme)
        self._add("&View", (self.hide_labels, self.dark))

        self.legend = item("Gesture legend", "What each label means", "F1")
        self._add("&Help", (self.legend, item("About smglive", "The version and licence", "", self._about)))

    def welcome_page(self) -> QWidget:
        words = (Text("smglive", scale=2.2, bold=True), Text(_WELCOME))
        commands = (self.kinect, self.camera, self.open, self.open_folder, self.demo, self._code_as)
        buttons = [button(command) for command in commands]
        for text in words:
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for made in buttons:
            made.setMinimumSize(145, 40)
        page = QWidget()
        layout = column(None, *words, row(None, *buttons, None), None)
        layout.setSpacing(18)
        page.setLayout(layout)
        return page

    def _add(self, title: str, *groups: Iterable[QAction | QMenu]) -> None:
        menu = QMenu(title, self)
        menu.setToolTipsVisible(True)
        for group in groups:
            menu.addSeparator()
            for item in group:
                if isinstance(item, QMenu):
                    menu.addMenu(item)
                else:
                    menu.addAction(item)
        self.addMenu(menu)

    def _make_switch(self, switch: QAction, setting: str, *effects: Callable[[bool], None]) -> None:
        switch.setCheckable(True)
        switch.setChecked(self._settings.flag(setting))
        switch.triggered.connect(partial(self._settings.set, setting))
        for apply in effects:
            switch.toggled.connect(apply)
            apply(switch.isChecked())

    def _ask_file(self, use: Callable[[Path], None]) -> None:
        if chosen := ask_file(self.window(), "Choose a recording", self._settings.sessions_folder, _RECORDINGS):
            use(chosen)

    def _ask_folder(self, use: Callable[[Path], None]) -> None:
        if chosen := ask_folder(self.window(), "Choose a folder", self._settings.sessions_folder):
            use(chosen)

    def _list_recent(self) -> None:
        menu = self.recent
        menu.clear()
        for path in self._settings.recent:
            reopen = partial(self.recording_chosen.emit, path)
            menu.addAction(action(menu, menu_text(str(path)), "Open it again", "", reopen))
        if menu.isEmpty():
            nothing = QAction("Nothing yet", menu)
            nothing.setEnabled(False)
            menu.addAction(nothing)

    def _about(self) -> None:
        method = "The method is that of Chen, Shi, Liu, Li and Zhao, IJCV 131 (2023)."
        licence = f"smglive {version('smglive')}, under the MIT licence. PyQt6 is GPL."
        QMessageBox.about(self.window(), "About smglive", f"{licence}\n\n{method}\n\n{CAUTION}")
