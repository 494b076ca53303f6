"""Opening many recordings for a task that only reads them."""

from collections.abc import Iterable
from contextlib import suppress

from app.tasks.batch import Batch
from recorder.data.recording import Recording
from recorder.errors import InputError


def snapshots(batch: Batch, recordings: Iterable[Recording]) -> list[Recording]:
    """Most of opening a session is SQLite's checking, which runs on several cores."""

    def opened(recording: Recording) -> Recording:
        if (snapshot := recording.snapshot()) is not recording:
            with suppress(InputError):  # One that can't be read fails where it is used.
                snapshot.details()
        return snapshot

    return batch.map_on_cores("Opening", opened, lambda _, snapshot: snapshot, list(recordings))
