"""The exports of a 4-hour session, and label files just under their limit. Each is a whole command. POSIX only."""

import csv
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.inputs import best_times, command, smglive
from benchmarks.label_files import KINDS, SMG_LABELS, gestures, write_label_file, write_labels_alone
from benchmarks.stored_sessions import FPS, read_every_frame, write_session
from models.recognition.model import load_model
from recorder.files.limits import MAX_TABLE_BYTES
from recorder.formats.finding import find_one_recording

# A child's peak includes its parent's, so a small process stands between.
_WATCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.run(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL).returncode
print(code, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_BYTES_PER_PEAK_UNIT = 1 if sys.platform == "darwin" else 1024
_SHORTEST_ROW_BYTES = 14


def watched(name, yardstick, *arguments, code=0):
    """`yardstick` is its name and its seconds."""
    run = subprocess.run([sys.executable, "-c", _WATCH, *command(*arguments)], capture_output=True, text=True)
    found, seconds, peak = map(float, run.stdout.split())
    if found != code:
        raise RuntimeError(f"smglive {arguments[0]} ended with {found:g}: {run.stderr}")
    return {
        f"{name}_vs_{yardstick[0]}": seconds / yardstick[1],
        f"{name}_s": seconds,
        f"{name}_peak_mb": round(peak * _BYTES_PER_PEAK_UNIT / 1e6),
    }


def exports(session, out):
    (reading_s,) = best_times(lambda: read_every_frame([find_one_recording(session)]), repeats=1)
    results = {}
    for name in ("csv", "smg"):
        results |= watched(f"export_{name}", ("reading", reading_s), "export", session, "--format", name, "--out", out)
        shutil.rmtree(out)
    return results


def label_tables(session, folder, frame_count):
    """The yardstick is Python's csv module making lists of the SMG file's rows, and no more."""

    def filled():
        return gestures(frame_count, MAX_TABLE_BYTES // _SHORTEST_ROW_BYTES)

    def split_rows():
        with (full / SMG_LABELS).open(newline="") as file:
            return list(csv.reader(file))

    full = write_labels_alone(folder / "full", filled(), frame_count, MAX_TABLE_BYTES)
    usual = write_labels_alone(folder / "usual", gestures(frame_count, frame_count // (6 * FPS), seed=1), frame_count)
    yardstick = ("csv_reader", *best_times(split_rows, repeats=2))
    results = watched("labels_smg", yardstick, "stats", full)
    for name in [name for name in KINDS if name != SMG_LABELS]:
        path = write_label_file(folder / name, filled(), MAX_TABLE_BYTES)
        results |= watched(f"labels_{path.stem}", yardstick, "evaluate", usual, "--events", path)
    results |= watched("labels_import", yardstick, "import", session, folder / "table.csv", "--coder", "A")
    (folder / "past.csv").write_bytes(b"1,2,3\n" * (MAX_TABLE_BYTES // 6 + 1))
    return results | watched("labels_refusal", yardstick, "evaluate", usual, "--events", folder / "past.csv", code=1)


def measure(_data):
    seconds, model = 4 * 3600, load_model()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        short = write_session(folder / "short.smglive", 10, model)
        smglive("export", short, "--format", "smg", "--out", folder / "first")  # Compiles, if that is still to do.
        session = write_session(folder / "long.smglive", seconds, model)
        results = exports(session, folder / "out")
        return results | label_tables(session, folder, seconds * FPS)
