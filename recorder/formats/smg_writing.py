"""A recording in the SMG archive layout, on a regular grid of frames."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recorder.data.classes import Classes
from recorder.data.clock import Clock
from recorder.data.frames import NOBODY, Frames, followed_joints
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording
from recorder.data.skeleton import LEG_JOINTS, Joint, JointState
from recorder.errors import InputError
from recorder.files.paths import File
from recorder.files.writing import whole_file, write_csv
from recorder.formats.smg import PARTS, POSE_COLUMNS, ROW_WIDTH, read_classes

_MAX_DEPTH_MM = 4500
_NEAR_ENOUGH_FRAMES = 0.75
_BLOCK_ROWS = 4096


def smg_files(folder: Path, name: str) -> dict[str, Path]:
    return {part: folder / name / f"{name}_{part}.csv" for part in PARTS}


def write_smg(folder: Path, name: str, recording: Recording, labels: LabelSet, clock: Clock) -> None:
    details, files = recording.details(), smg_files(folder, name)
    _share_classes(folder / "classes.csv", labels.classes)

    # The skeleton is put in place last, and only a sample that has one reads as a recording.
    with whole_file(files["skeleton"]) as scratch:
        count = 0
        with scratch.open("w", encoding="ascii") as skeleton:
            for rows in _regular_rows(recording.frames(), details.fps):
                np.savetxt(skeleton, rows, fmt="%.9g", delimiter=",")
                count += len(rows)
        for stale in files.values():
            stale.unlink(missing_ok=True)

        def row_at(time_s: float) -> int:
            return min(max(round(time_s * details.fps) + 1, 1), count)

        ids = {gesture.label: gesture.file_id for gesture in labels.classes}
        write_csv(files["data"], None, [(count, f"{details.fps:g}", _MAX_DEPTH_MM)])
        write_csv(
            files["finelabels"], None, [(ids[e.label], row_at(e.start_s), row_at(e.end_s)) for e in labels.events]
        )
        write_csv(
            files["origin"],
            ("key", "value"),
            [("kind", details.kind), ("labels", labels.name), ("model_hash", labels.model_hash or "none")],
        )
        if labels.reviewed is not None:
            spans = [(row_at(clock.time_at(first)), row_at(clock.time_at(last))) for first, last in labels.reviewed]
            write_csv(files["reviewed"], ("start", "end"), spans)
        episodes = [
            (row_at(p.start_s), row_at(max(p.end_s - 1 / details.fps, p.start_s)), p.condition)
            for p in details.phases
            if p.condition
        ]
        if episodes:
            write_csv(files["stress"], ("start", "end", "state"), episodes)


def _share_classes(path: Path, classes: Classes) -> None:
    if not path.exists():
        rows = [(c.file_id, c.label, c.name, "yes" if c.micro_gesture else "no") for c in classes]
        write_csv(path, ("id", "label", "name", "micro_gesture"), rows)
    elif {(c.file_id, c.label) for c in read_classes(File(path))} != {(c.file_id, c.label) for c in classes}:
        raise InputError(f"{path} lists other classes than these labels use. Export them to another folder.")


def _regular_rows(blocks: Iterable[Frames], fps: float) -> Iterator[NDArray[np.float32]]:
    """Each row is the nearest frame, or zeros where there is none near. Nothing is interpolated."""
    done = 0
    last = None
    for block in blocks:
        frames = block if last is None else np.concatenate([last, block])
        last = frames[-1:]
        places, poses = frames["time_s"] * fps, _poses(frames)
        stop = int(places[-1] + 0.5) + 1
        for first in range(done, stop, _BLOCK_ROWS):
            wanted = np.arange(first, min(first + _BLOCK_ROWS, stop))
            nearest = np.interp(wanted, places, np.arange(len(places))).round().astype(int)
            rows = np.zeros((len(wanted), ROW_WIDTH), np.float32)
            rows[:, POSE_COLUMNS] = np.where(
                (np.abs(places[nearest] - wanted) < _NEAR_ENOUGH_FRAMES)[:, None], poses[nearest], 0
            )
            yield rows
        done = max(done, stop)


def _poses(frames: Frames) -> NDArray[np.float32]:
    body = np.arange(len(frames)), frames["followed"]
    poses = np.nan_to_num(np.dstack([followed_joints(frames), frames["orientations"][body]]))
    poses[frames["followed"] == NOBODY] = 0
    # The layout has no joint states, so legs that the sensor only guessed at are written as missing.
    states = frames["joint_states"][body]
    shins = (
        states[:, [[Joint.KNEE_LEFT, Joint.ANKLE_LEFT], [Joint.KNEE_RIGHT, Joint.ANKLE_RIGHT]]] == JointState.TRACKED
    )
    is_guess = np.zeros(states.shape, bool)
    is_guess[np.ix_(~shins.all(axis=2).any(axis=1), LEG_JOINTS)] = True
    poses[is_guess & (states == JointState.INFERRED)] = 0
    return poses.reshape(len(frames), -1)
