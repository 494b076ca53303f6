"""Events, markers, phases and joints as CSV. Where the time of day is known, UTC columns come last."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from decoder.events import Event
from recorder.data.clock import Clock
from recorder.data.export import Export
from recorder.data.frames import NOBODY, Frames, followed_joints
from recorder.data.skeleton import Joint
from recorder.files.writing import whole_file, write_blocks, write_csv

EVENT_COLUMNS = ("start_s", "end_s", "start_frame", "end_frame", "label", "confidence")
_PLACES = 4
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
    return round(cell, _PLACES) if isinstance(cell, float) else cell


def write_events(path: Path, events: Iterable[Event], clock: Clock) -> None:
    rows = ((e.start_s, e.stop_s(clock.fps), e.start_frame, e.end_frame, e.label, e.confidence) for e in events)
    write_timed(path, EVENT_COLUMNS, rows, clock)


def _write_joints(path: Path, blocks: Iterable[Frames], clock: Clock) -> None:
    """The participant's joints in metres with their states, the hand states and the floor. What is missing is empty."""
    from recorder.files.number_writing import NumberStyle  # It loads Numba, which reading a file does not need.

    names = [f"{joint.name.lower()}_{value}" for joint in Joint for value in ("x", "y", "z", "state")]
    names += _HAND_AND_FLOOR_COLUMNS
    # The fewest digits that read back exactly, so that the export is known for the same take.
    style = NumberStyle(pointed_columns=[index for index, name in enumerate(names) if "state" not in name])
    line = b"%d,%r,%b,%bZ\r\n" if clock.knows_utc else b"%d,%r,%b\r\n"

    def text_of(frames: Frames) -> bytes:
        values = np.hstack([joints_with_states(frames), _followed(frames, "hand_states"), frames["floor"]])
        cells = [frames["number"].tolist(), _rounded_times_s(frames), style.lines_of(values)]
        return b"".join(map(line.__mod__, zip(*cells, *([_utc_texts(frames)] if clock.knows_utc else []), strict=True)))

    with whole_file(path) as scratch, scratch.open("wb") as file:
        file.write(",".join(["frame", "time_s", *names, *(["utc"] if clock.knows_utc else [])]).encode() + b"\r\n")
        write_blocks(file, text_of, blocks)


def joints_with_states(frames: Frames) -> NDArray[np.float32]:
    """A row for each frame, with the x, y, z and state of each of the participant's joints."""
    return np.dstack([followed_joints(frames), _followed(frames, "joint_states")]).reshape(len(frames), -1)


def _followed(frames: Frames, states: str) -> NDArray[np.uint8]:
    slots = frames["followed"]
    return np.where((slots != NOBODY)[:, None], frames[states][np.arange(len(frames)), slots], 0)


def _rounded_times_s(frames: Frames) -> list[float]:
    """NumPy's rounding is the quicker, but near a half it may go the other way than in the other tables."""
    times_s = frames["time_s"]
    result: list[float] = times_s.round(_PLACES).tolist()
    for index in np.flatnonzero(abs(times_s * 10**_PLACES % 1 - 0.5) < 1e-4).tolist():
        result[index] = round(float(times_s[index]), _PLACES)
    return result


def _utc_texts(frames: Frames) -> list[bytes]:
    """As `utc_text` writes them, but for the Z."""
    fractions_s, whole_s = np.modf(frames["utc_ns"] / 1e9)
    moments = (whole_s * 1e6 + np.rint(fractions_s * 1e6)).astype("datetime64[us]")
    return list(moments.astype("datetime64[ms]").astype("S23").tolist())
