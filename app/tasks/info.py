"""Describing recordings."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from app.tasks.batch import Batch, Outcome
from recorder.data.clock import Clock
from recorder.data.frames import NOBODY
from recorder.data.recording import Recording
from recorder.errors import InputError


def describe_recordings(batch: Batch, path: Path) -> Outcome:
    """Describe one recording or, of several, give the totals with each under `recordings`."""
    recordings = batch.resolved(batch.find([path]))
    described = batch.map("Reading", lambda recording: _describe(recording, batch), recordings)
    batch.require(described, f"{path} holds no recording.")
    return batch.outcome(described[0] if len(recordings) == 1 else _totals(described))


def _describe(recording: Recording, batch: Batch) -> dict[str, Any]:
    details = recording.details()
    clock = Clock(details.fps)
    tracked = 0
    for frames in recording.without_orientations().frames():
        clock.add(frames)
        tracked += int((frames["followed"] != NOBODY).sum())
    try:
        labels = recording.effective_labels()
    except InputError as error:
        batch.note(f"Warning: {recording.name} is described without its labels. {error}")
        labels = None
    return {
        "name": recording.name,
        "kind": details.kind,
        "sensor": details.sensor.device,
        "unit": details.sensor.space.unit,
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
        **recording.extras.facts(),
    }


def _totals(described: list[dict[str, Any]]) -> dict[str, Any]:
    frames = sum(one["frames"] for one in described)
    rates = {one["fps"] for one in described}
    return {
        "frames": frames,
        "duration_s": round(sum(one["duration_s"] for one in described), 3),
        "fps": rates.pop() if len(rates) == 1 else None,
        "tracked_share": round(sum(one["tracked_share"] * one["frames"] for one in described) / max(frames, 1), 4),
        "labels": sum(one["labels"] for one in described),
        "recordings": described,
    }
