"""Pictures of every page, in both themes and at two sizes, to look over. It also renews docs/window.png.

xvfb-run -a -s "-screen 0 2560x1440x24" python -m benchmarks.screenshots FOLDER
"""

import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PyQt6.QtCore import QEventLoop, QTimer
from PyQt6.QtWidgets import QApplication

from app.gui.application import prepared_window
from app.gui.theme import apply_theme
from app.live.origins import open_source
from tests.films import write_film

# What is left of a screen beside its task bar and the window's title.
SIZES = {"1366x768": (1366, 697), "2560x1440": (2560, 1369)}
README_PAGE = "replay"


def wait(condition):
    loop = QEventLoop()
    timer = QTimer(interval=40, timeout=lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


def pages(window, home):
    """Brings up each page in turn, and yields its name and the window that it is in."""
    yield "welcome", window

    monitor = window.monitor_page
    window.watch_source(open_source("demo", speed=10))
    wait(lambda: not window.jobs.activity)
    monitor.participant.setText("P07")
    monitor.record.trigger()
    monitor.phase_name.setText("speech")
    steps = (
        (2, monitor.baseline, ""),
        (6, monitor.mark, "clap"),
        (95, monitor.phase, ""),
        (110, monitor.mark, "question 1"),
    )
    for time_s, command, text in (*steps, (150, monitor.mark, "question 2")):
        wait(lambda time_s=time_s: monitor.monitor.capture.now_s() > time_s)
        monitor.marker_text.setText(text)
        command.trigger()
    yield "recording", window
    window.menus.blind.trigger()
    window.refuse("Stop the recording first.")
    yield "hidden-and-refused", window
    window.menus.blind.trigger()
    monitor.record.trigger()
    wait(monitor.summary.review.isEnabled)
    yield "stopped", window

    replay = window.replay_page
    monitor.summary.review.click()
    wait(lambda: replay.review and replay.review.is_idle)
    event = next(
        one for one in replay.review.labels.events if one.start_s > 100 and one.label.startswith(("touch", "rub"))
    )
    replay.timeline.select(event)
    replay.playback.time_s = (event.start_s + event.end_s) / 2
    yield "replay", window

    replay.film.link_to(write_film(home / "P07.mp4", np.arange(1000) / 5, size=(640, 360)))
    wait(lambda: replay.film.picture)
    yield "aligning", window
    replay.film.aligning.match.click()
    yield "film", window


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home, patch("app.live.origins.user_data_path", return_value=Path(home)):
        application = QApplication(["smglive"])
        window = prepared_window()
        window.show()
        for name, shown in pages(window, Path(home)):
            for theme in ("dark", "light"):
                apply_theme(theme == "dark")
                for screen, size in reversed(SIZES.items()):
                    window.resize(*size)
                    for _ in range(3):
                        wait(lambda: True)
                    shown.grab().save(str(folder / f"{name}-{theme}-{screen}.png"))
            if name == README_PAGE:
                shown.grab().save(str(Path(__file__).parents[1] / "docs/window.png"))
        window.close_now()
        application.quit()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
