"""The real window with an hour-long session. It needs a display: use xvfb-run where there is none."""

import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PyQt6.QtCore import QEventLoop, Qt, QTimer
from PyQt6.QtWidgets import QApplication

from app.gui.shell.application import prepared_window
from benchmarks.inputs import record_demo

FRAME_MS = 1000 / 30


class Watch:
    """Times each redraw, from pulling the state to the pixels, and the longest wait of a 1 ms timer."""

    def __init__(self, window):
        self.redraws_ms, self.longest_block_ms = [], 0.0
        self._window, self._beat_s = window, time.perf_counter()
        window.timer.timeout.disconnect()
        window.timer.timeout.connect(self._redraw)
        self._heart = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer, timeout=self._beat)
        self._heart.start()

    def until(self, condition, each_tick=lambda: None):
        loop = QEventLoop()
        timer = QTimer(interval=33, timeout=lambda: loop.quit() if condition() else each_tick())
        timer.start()
        loop.exec()

    def during(self, seconds, each_tick=lambda: None):
        self.redraws_ms, end_s = [], time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end_s, each_tick)
        return float(np.percentile(self.redraws_ms, 99))

    def _redraw(self):
        started = time.perf_counter()
        self._window.refresh()
        QApplication.sendPostedEvents()
        self.redraws_ms.append(1000 * (time.perf_counter() - started))

    def _beat(self):
        now_s = time.perf_counter()
        self.longest_block_ms, self._beat_s = max(self.longest_block_ms, 1000 * (now_s - self._beat_s)), now_s


def measure(_data):
    with (
        tempfile.TemporaryDirectory() as folder,
        patch("recorder.files.user_folder.user_data_path", return_value=Path(folder)),
    ):
        path = record_demo(Path(folder) / "hour.smglive", 3600)
        application = QApplication(["smglive"])
        window = prepared_window()
        window.show()
        application.processEvents()
        watch, page, random = Watch(window), window.replay_page, np.random.default_rng(0)
        watch.during(0.5)

        opened_s = time.perf_counter()
        window.open(path)
        watch.until(lambda: page.stage.skeleton.has_frame)
        first_frame_s = time.perf_counter() - opened_s
        watch.until(lambda: page.review.is_idle)
        results = {"first_frame_s": first_frame_s, "timeline_complete_s": time.perf_counter() - opened_s}

        page.transport.play.trigger()
        redraws = {
            "playing": watch.during(10),
            "scrubbing": watch.during(10, lambda: page.transport.seek(random.uniform(0, 3600))),
        }
        for command in (page.transport.next, page.correcting.delete, page.correcting.undo, window.menus.again):
            command.trigger()
            watch.until(lambda: page.review.is_idle)
        window.watch("demo")
        watch.until(lambda: not window.jobs.activity)
        window.monitor_page.record.trigger()
        redraws["recording"] = watch.during(20)
        results |= {
            "redraw_p99_ms": redraws,
            "redraw_p99_vs_frame": max(redraws.values()) / FRAME_MS,
            "longest_block_ms": watch.longest_block_ms,
        }
        window.close_now()
        return results | {"qt_platform": application.platformName()}
