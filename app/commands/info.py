"""`smglive info`"""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

from app.commands.common.batch import Batch
from app.commands.common.options import AsJson, RecordingPath
from app.commands.common.output import print_json, print_table

if TYPE_CHECKING:
    from recorder.data.recording import Recording

_HEADLINE = ("frames", "duration_s", "fps", "tracked_share", "labels")


def info(path: RecordingPath, as_json: AsJson = False) -> None:
    """Describe a recording, or each one in a folder or zip."""
    from recorder.formats.finding import find_recordings

    batch = Batch()
    recordings = find_recordings([path])
    described = batch.map(_describe, recordings, "Reading")
    batch.require(described, f"{path} holds no recording.")
    result = described[0] if len(recordings) == 1 else _totals(described)
    if as_json:
        print_json(result)
    elif len(recordings) == 1:
        print_table(
            result.pop("name"),
            ("", ""),
            [(key, _plain(value)) for key, value in result.items() if value not in ("", [], {})],
        )
    else:
        rows = [(one["name"], one["kind"], *(one[key] for key in _HEADLINE)) for one in described]
        print_table(
            str(path), ("recording", "kind", *_HEADLINE), [*rows, ("all", "", *(result[key] for key in _HEADLINE))]
        )
    batch.finish()


def _describe(recording: Recording) -> dict[str, Any]:
    from dataclasses import asdict

    from recorder.data.clock import Clock
    from recorder.data.frames import NOBODY

    details = recording.details()
    clock, tracked = Clock(details.fps), 0
    for frames in recording.frames():
        clock.add(frames)
        tracked += int((frames["followed"] != NOBODY).sum())
    labels = recording.counted_labels()
    description = {
        "name": recording.name,
        "kind": details.kind,
        "warning": details.kind.mark,
        "frames": clock.frame_count,
        "duration_s": round(clock.duration_s, 3),
        "fps": details.fps,
        "tracked_share": round(tracked / max(clock.frame_count, 1), 4),
        "labels": len(labels.events) if labels else 0,
        "label_set": labels.name if labels else None,
        "label_counts": dict(Counter(event.label for event in labels.events)) if labels else {},
        "participant": details.participant,
        "notes": details.notes,
        "start_utc": clock.utc(0) if clock.knows_utc else None,
        "phases": [asdict(phase) for phase in details.phases],
        "markers": [asdict(marker) for marker in details.markers],
    }
    return description | recording.facts()


def _totals(described: list[dict[str, Any]]) -> dict[str, Any]:
    frames, rates = sum(one["frames"] for one in described), {one["fps"] for one in described}
    return {
        "frames": frames,
        "duration_s": round(sum(one["duration_s"] for one in described), 3),
        "fps": rates.pop() if len(rates) == 1 else None,
        "tracked_share": round(sum(one["tracked_share"] * one["frames"] for one in described) / max(frames, 1), 4),
        "labels": sum(one["labels"] for one in described),
        "recordings": described,
    }


def _plain(value: object) -> object:
    if isinstance(value, list):
        return "\n".join(str(_plain(item)) for item in value)
    if isinstance(value, dict):
        return ", ".join(
            f"{key} {round(item, 2) if isinstance(item, float) else item}"
            for key, item in value.items()
            if item is not None
        )
    return value
