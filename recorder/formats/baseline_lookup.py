"""Finding the recording that an earlier baseline was counted in."""

from contextlib import suppress
from pathlib import Path

from recorder.data.details import EarlierBaseline
from recorder.data.identity import fingerprint
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.formats.finding import find_one_recording
from recorder.session.database import SUFFIX


def baseline_recording(recording: Recording) -> Recording | None:
    """Return the recording that this one stores as its earlier baseline, if it can be found."""
    if stored := recording.details().earlier_baseline:
        with suppress(InputError):
            beside = find_one_recording(Path(recording.origin).parent / f"{stored.recording}{SUFFIX}")
            if beside.origin != recording.origin and stored.fingerprint in (None, fingerprint(beside)):
                return beside
    return None


def is_counted_in(baseline: EarlierBaseline, recording: Recording) -> bool:
    """Return whether a baseline that was counted just now is of this very recording."""
    return baseline.recording == recording.name and baseline.fingerprint == fingerprint(recording)
