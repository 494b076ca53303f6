"""Events, markers, phases and joints as CSV. Where the time of day is known, UTC columns come last."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from decoder.events import Event
from recorder.data.clock import Clock, utc_text
from recorder.data.export import Export
from recorder.data.frames import NOBODY, Frames, followed_joints
from recorder.data.skeleton import Joint
from recorder.files.writing import write_csv

EVENT_COLUMNS = ("start_s", "end_s", "start_frame", "end_frame", "label", "confidence")
_HAND_AND_FLOOR_COLUMNS = ("hand_state_left", "hand_state_right", "floor_x", "floor_y", "floor_z", "floor_w")


def table_path(folder: Path, name: str, table: str) -> Path:
    return folder / f"{name}.{table}.csv"


def files(folder: Path, name: str) -> list[Path]:
    return [table_path(folder, name, table) for table in ("events", "markers", "phases", "joints")]


def write(folder: Path, name: str, export: Export) -> None:
    events, markers, phases, joints = files(folder, name)
    write_events(events, export.labels.events, export.clock)
    write_timed(markers, ("time_s", "text"), ((one.time_s, one.text) for one in export.details.markers), export.clock)
    rows = ((phase.start_s, phase.end_s, phase.name, phase.condition) for phase in export.details.phases)
    write_timed(phases, ("start_s", "end_s", "phase", "condition"), rows, export.clock)
    _write_joints(joints, export.recording.frames(), export.clock)


def write_timed(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]], clock: Clock) -> None:
    """A table in which each of `time_s`, `start_s` and `end_s` gets a UTC twin."""
    twins = {"time_s": "utc", "start_s": "start_utc", "end_s": "end_utc"} if clock.knows_utc else {}
    timed = [index for index, column in enumerate(columns) if column in twins]
    cells = ([*map(rounded, row), *(clock.utc(float(str(row[index]))) for index in timed)] for row in rows)
    write_csv(path, [*columns, *(twins[columns[index]] for index in timed)], cells)


def rounded(cell: object) -> object:
    return round(cell, 4) if isinstance(cell, float) else cell


def write_events(path: Path, events: Iterable[Event], clock: Clock) -> None:
    write_timed(path, EVENT_COLUMNS, ([getattr(event, column) for column in EVENT_COLUMNS] for event in events), clock)


def _write_joints(path: Path, blocks: Iterable[Frames], clock: Clock) -> None:
    """The participant's joints in metres with their states, the hand states and the floor. What is missing is empty."""

    def cells_of(values: NDArray[np.float32]) -> NDArray[np.object_]:
        # The fewest digits that read back exactly, so that the export is known for the same take.
        return np.where(np.isnan(values), np.array(None), values.astype(str).astype(np.float64))

    def rows() -> Iterator[list[object]]:
        for frames in blocks:
            body = np.arange(len(frames)), frames["followed"]
            is_seen = (frames["followed"] != NOBODY)[:, None]
            joints = np.dstack([cells_of(followed_joints(frames)), np.where(is_seen, frames["joint_states"][body], 0)])
            hands = np.where(is_seen, frames["hand_states"][body], 0)
            cells = np.hstack([joints.reshape(len(frames), -1), hands, cells_of(frames["floor"])])
            stamps = frames[["number", "time_s", "utc_ns"]].tolist()
            for (number, time_s, utc_ns), row in zip(stamps, cells, strict=True):
                yield [number, round(time_s, 4), *row, *([utc_text(utc_ns / 1e9)] if clock.knows_utc else [])]

    names = [f"{joint.name.lower()}_{value}" for joint in Joint for value in ("x", "y", "z", "state")]
    columns = ["frame", "time_s", *names, *_HAND_AND_FLOOR_COLUMNS]
    write_csv(path, [*columns, "utc"] if clock.knows_utc else columns, rows())
