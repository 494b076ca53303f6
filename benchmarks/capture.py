"""Frames that a simulated Kinect loses while other work holds the GIL, with and without the two guards against it.

The simulated driver is Python itself, so it needs the GIL more often than the real one does.
"""

import gc
import sys
import threading
import time

import pytest
from PyQt6.QtWidgets import QApplication

from app.gui.shell.window import Window
from recorder.live.capture import SWITCH_INTERVAL_S
from recorder.live.kinect.declarations import load_declarations
from recorder.live.kinect.source import KinectSource
from tests.recorder.kinect.fake_dll import plug_in, simulated, with_chair
from tests.support import acted

FRAMES = 150
PYTHONS_SWITCH_INTERVAL_S = 0.005


def frames_lost(other_work):
    """Return how many frames of two bodies never arrive while this thread calls `other_work` again and again."""
    with pytest.MonkeyPatch.context() as patch:
        load_declarations.cache_clear()
        kinect = plug_in(with_chair(simulated(acted()[:FRAMES]), lead=0), patch, paced=True)
        source, stop, frames = KinectSource(), threading.Event(), []
        capture = threading.Thread(target=lambda: frames.extend(source.frames(stop)))
        capture.start()
        while not kinect.finished.is_set():
            other_work()
        time.sleep(0.1)
        stop.set()
        capture.join()
    return FRAMES - len(frames)


def collect_garbage():
    time.sleep(1)
    gc.collect()


def measure(_data):
    _application, _window = QApplication(["smglive", "-platform", "offscreen"]), Window()
    lost = {"idle": frames_lost(lambda: time.sleep(0.1))}
    sys.setswitchinterval(PYTHONS_SWITCH_INTERVAL_S)
    lost["busy_thread_at_pythons_interval"] = frames_lost(lambda: None)
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    lost["busy_thread_at_our_interval"] = frames_lost(lambda: None)
    lost["collection_each_second"] = frames_lost(collect_garbage)
    gc.freeze()
    lost["collection_each_second_after_freeze"] = frames_lost(collect_garbage)
    return {"frames": FRAMES, "frames_lost": lost}
