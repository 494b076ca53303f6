"""The menu bar, and the page that shows while nothing is open."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QFileDialog, QMenu, QMenuBar, QMessageBox, QWidget

from app.gui.widgets import Text, action, button, column, menu_text, row
from app.live.origins import DEMO, KINECT
from models.stress.estimate import CAUTION

if TYPE_CHECKING:
    from app.gui.window import Window

_RECORDINGS = "Recordings (*.smglive *.zip *.csv *.txt);;All files (*)"


class Menus(QMenuBar):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        keys, settings = QKeySequence.StandardKey, window.settings
        self.open = action(
            window, "Open a recording…", "A session, a zip or a skeleton file", keys.Open, self._with_file(window.open)
        )
        self.open_folder = action(
            window,
            "Open a folder…",
            "A sample or a folder of recordings",
            "Ctrl+Shift+O",
            self._with_folder(window.open),
        )
        self.kinect = action(
            window, "Monitor the Kinect", "Watch the sensor live", "Ctrl+K", partial(window.watch, KINECT)
        )
        self.demo = action(window, "Play the demo", "A simulated person", "Ctrl+D", partial(window.watch, DEMO))
        self.blind = self._switch(
            "Hide labels and stress", "For when the participant can see the screen", "F9", "blind", window.set_blind
        )
        self.dark = self._switch("Dark theme", "Light text on dark", "", "dark", window.set_dark)
        self.again = action(
            window, "Analyse again", "Label this recording with the chosen model", "", window.analyse_again
        )
        recent = QMenu("Open &recent", self)
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        self.recent = recent

        rehearse = action(
            window,
            "Rehearse with a recording…",
            "Play it as if live",
            "",
            self._with_file(lambda path: window.watch(str(path))),
        )
        folder = action(
            window,
            "Folder for new sessions…",
            "Where recordings go",
            "",
            self._with_folder(partial(settings.set, "sessions_folder")),
        )
        choose = action(
            window, "Choose a model…", "A folder from `smglive train`", "", self._with_folder(window.choose_model)
        )
        starter = action(
            window, "Use the starter model", "The one that comes with smglive", "", partial(window.choose_model, None)
        )
        baseline = action(
            window,
            "Baseline from an earlier recording…",
            "Of the same person",
            "",
            self._with_file(window.choose_baseline),
        )
        self.no_baseline = action(
            window,
            "No earlier baseline",
            "Stop using one from an earlier recording",
            "",
            partial(window.use_baseline, None),
        )
        legend = action(window, "Gesture legend", "What each label means", "F1", window.show_legend)
        self._add(
            "&File",
            (self.open, self.open_folder, recent),
            (folder,),
            (action(window, "Quit", "Close smglive", "Ctrl+Q", window.close),),
        )
        self._add("&Monitor", (self.kinect, self.demo, rehearse), window.monitor_page.commands)
        self._add("&Replay", window.replay_page.commands)
        self._add("&Correct", *window.replay_page.correcting.groups)
        self._add("E&xport", window.exporting.formats.values(), (window.exporting.study,))
        self._add("&Analysis", (choose, starter), (self.again, baseline, self.no_baseline))
        self._add("&View", (self.blind, self.dark))
        self._add("&Help", (legend, action(window, "About smglive", "The version and licence", "", self._about)))

    def welcome_page(self) -> QWidget:
        words = (
            Text("smglive", scale=2.2, bold=True),
            Text(
                "Monitor a Kinect V2, or open a recording to replay and correct it.\n"
                "You can also drop a session, a zip or a folder here."
            ),
        )
        buttons = [button(command) for command in (self.kinect, self.open, self.open_folder, self.demo)]
        for text in words:
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for made in buttons:
            made.setMinimumSize(170, 40)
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

    def _switch(self, text: str, tip: str, keys: str, setting: str, apply: Callable[[bool], None]) -> QAction:
        switch = action(self._window, text, tip, keys, lambda: self._window.settings.set(setting, switch.isChecked()))
        switch.setCheckable(True)
        switch.setChecked(self._window.settings.flag(setting))
        switch.toggled.connect(apply)
        apply(switch.isChecked())
        return switch

    def _with_file(self, use: Callable[[Path], None]) -> Callable[[], None]:
        def ask() -> None:
            if chosen := QFileDialog.getOpenFileName(
                self._window, "Choose a recording", str(self._window.settings.sessions_folder), _RECORDINGS
            )[0]:
                use(Path(chosen))

        return ask

    def _with_folder(self, use: Callable[[Path], None]) -> Callable[[], None]:
        def ask() -> None:
            if chosen := QFileDialog.getExistingDirectory(
                self._window, "Choose a folder", str(self._window.settings.sessions_folder)
            ):
                use(Path(chosen))

        return ask

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._window.settings.recent:
            menu.addAction(action(menu, menu_text(str(path)), "Open it again", "", partial(self._window.open, path)))
        if menu.isEmpty():
            nothing = QAction("Nothing yet", menu)
            nothing.setEnabled(False)
            menu.addAction(nothing)

    def _about(self) -> None:
        method = "The method is that of Chen, Shi, Liu, Li and Zhao, IJCV 131 (2023)."
        QMessageBox.about(
            self._window,
            "About smglive",
            f"smglive {version('smglive')}, under the MIT licence. PyQt6 is GPL.\n\n{method}\n\n{CAUTION}",
        )
