"""A recording in the SMG archive layout, on a regular grid of frames."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from recorder.data.export import Export
from recorder.data.frames import NOBODY, Frames, followed_joints
from recorder.data.skeleton import LEG_JOINTS, Joint, JointState
from recorder.data.spans import FRAMES, subtracted
from recorder.files.writing import whole_file, write_csv
from recorder.formats import smg
from recorder.formats.class_file import CLASS_FILE, share_classes

_MAX_DEPTH_MM = 4500
_NEAR_ENOUGH_FRAMES = 0.75
_BLOCK_ROWS = 4096


def files(folder: Path, name: str) -> list[Path]:
    return [folder / name / f"{name}{ending}" for ending in smg.ENDINGS.values()]


def write(folder: Path, name: str, export: Export) -> None:
    details, clock = export.details, export.clock
    labels = export.labels.vouched()  # The layout can't say that a stretch was reviewed for only some classes.
    paths = dict(zip(smg.ENDINGS, files(folder, name), strict=True))
    share_classes(folder / CLASS_FILE, labels.classes)

    # The skeleton is put in place last, and only a sample that has one reads as a recording.
    with whole_file(paths["skeleton"]) as scratch:
        count = 0
        with scratch.open("w", encoding="ascii") as skeleton:
            for rows in _regular_rows(export.recording.frames(), details.fps):
                np.savetxt(skeleton, rows, fmt="%.9g", delimiter=",")
                count += len(rows)
        for stale in paths.values():
            stale.unlink(missing_ok=True)

        row = partial(smg.row_at, fps=details.fps, frame_count=count)
        ids = {gesture.label: gesture.file_id for gesture in labels.classes}
        write_csv(paths["data"], None, [(count, f"{details.fps:g}", _MAX_DEPTH_MM)])
        events = [e for e in labels.events if e.start_frame <= clock.last_number]  # A damaged file may be cut short.
        write_csv(paths["finelabels"], None, [(ids[e.label], row(e.start_s), row(e.end_s)) for e in events])
        origin = {"kind": details.kind, "labels": labels.name, "model_hash": labels.model_hash or smg.NO_MODEL}
        write_csv(paths["origin"], ("key", "value"), origin.items())
        if labels.model_hash or subtracted([(1, clock.last_number)], labels.reviewed, FRAMES):
            spans = [(row(clock.time_at(first)), row(clock.time_at(last))) for first, last in labels.reviewed]
            write_csv(paths["reviewed"], ("start", "end"), spans)
        with whole_file(paths["details"]) as saved:
            saved.write_bytes(msgspec.json.format(msgspec.json.encode(details)))
        if episodes := [smg.episode_of(phase, details.fps, count) for phase in details.phases if phase.condition]:
            write_csv(paths["stress"], ("start", "end", "state"), episodes)


def _regular_rows(blocks: Iterable[Frames], fps: float) -> Iterator[NDArray[np.float32]]:
    """Each row is the nearest frame, or zeros where there is none near. Nothing is interpolated."""
    done = 0
    last = None
    for block in blocks:
        frames = block if last is None else np.concatenate([last, block])
        last = frames[-1:]
        places = frames["time_s"] * fps
        poses = _poses(frames)
        stop = int(places[-1] + 0.5) + 1
        for first in range(done, stop, _BLOCK_ROWS):
            wanted = np.arange(first, min(first + _BLOCK_ROWS, stop))
            nearest = np.interp(wanted, places, np.arange(len(places))).round().astype(int)
            rows = np.zeros((len(wanted), smg.ROW_WIDTH), np.float32)
            is_near = np.abs(places[nearest] - wanted) < _NEAR_ENOUGH_FRAMES
            rows[np.ix_(is_near, smg.POSE_COLUMNS)] = poses[nearest[is_near]]
            yield rows
        done = max(done, stop)


def _poses(frames: Frames) -> NDArray[np.float32]:
    from recorder.tracking.sight import Sight, sights_of  # It loads Numba, which reading a file does not need.

    body = np.arange(len(frames)), frames["followed"]
    poses = np.nan_to_num(np.dstack([followed_joints(frames), frames["orientations"][body]]))
    poses[frames["followed"] == NOBODY] = 0
    # The layout has no joint states, so legs that the sensor only guessed at are written as missing.
    is_unseen_leg = np.outer(sights_of(frames) != Sight.WHOLE_BODY, np.isin(list(Joint), LEG_JOINTS))
    poses[is_unseen_leg & (frames["joint_states"][body] == JointState.INFERRED)] = 0
    return poses.reshape(len(frames), -1)
