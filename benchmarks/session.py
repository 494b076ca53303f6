"""The size of an hour's session, and how long a seek in it takes."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.inputs import HOUR_FRAMES, best_times, record_demo
from recorder.formats.finding import find_one_recording


def measure(_data):
    """Every field is stored at full width whatever it holds, so the demo is as large as a real person."""
    with tempfile.TemporaryDirectory() as folder:
        path = record_demo(Path(folder) / "hour.smglive", 3600)
        session = find_one_recording(path)
        seeks = [
            partial(session.seek, int(number)) for number in np.random.default_rng(0).integers(1, HOUR_FRAMES, 300)
        ]
        return {
            "session_frames": session.frame_count(),
            "session_hour_mb": path.stat().st_size / 1e6,
            "slowest_seek_ms": 1000 * max(best_times(*seeks, repeats=1)),
        }
