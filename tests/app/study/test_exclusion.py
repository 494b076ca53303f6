import shutil
import zipfile
from pathlib import Path

import pytest

from app.study.copies import resolved
from app.tasks.study.session_details import exclude, include, set_variables
from recorder.data.copies.exclusions import exclusions_among
from recorder.data.details import Kind
from recorder.errors import InputError
from recorder.formats.discovery import find_one_recording, find_recordings
from tests.app.sessions import corrected, idle_frames, save, spread
from tests.support import all_frames, assert_same_frames


def session(path, seed, events=0, start_ns=10**18, seconds=30, **details):
    frames = idle_frames(seconds, seed)
    frames["utc_ns"] = start_ns + seed + frames["time_s"] * 1e9
    return find_one_recording(save(path, frames, corrected(spread(events, 0, 30), frames), **details))


def test_a_session_of_format_1_takes_variables_and_an_exclusion_along(tmp_path):
    released = find_one_recording(Path(__file__).parents[2] / "formats" / "session-1.smglive")
    old = find_one_recording(shutil.copy(released.origin, tmp_path / "old.smglive"))
    set_variables(old, {"group": "control", "visit": "1"})
    set_variables(old, {"visit": "", "age": "31"})
    exclude(old, "Fire\nalarm")
    with zipfile.ZipFile(tmp_path / "sent.zip", "w") as archive:
        archive.write(old.origin, "old.smglive")
    sent = find_one_recording(tmp_path / "sent.zip")
    assert sent.details().variables == {"group": "control", "age": "31"}
    assert sent.details().exclusion == "Fire alarm"
    assert sent.details().phases == released.details().phases
    assert sent.label_sets() == released.label_sets()
    assert_same_frames(all_frames(sent), all_frames(released))
    with pytest.raises(InputError, match="zipped"):
        include(sent)
    with pytest.raises(InputError, match="needs a reason"):
        exclude(old, " ")
    include(old)
    assert exclusions_among([old]) == {}


def test_an_exclusion_holds_for_every_copy_and_rehearsal(tmp_path):
    session(tmp_path / "kept.smglive", 2)
    session(tmp_path / "backup.smglive", 1, events=3)
    session(tmp_path / "short.smglive", 1, seconds=22)
    session(tmp_path / "practice.smglive", 1, start_ns=2 * 10**18, kind=Kind.REHEARSAL)
    exclude(session(tmp_path / "P1.smglive", 1), "Fell asleep")
    reasons = exclusions_among(recordings := resolved(find_recordings([tmp_path])))
    assert {one.name: reasons.get(one.origin) for one in recordings} == {
        "P1": "Fell asleep",
        "practice": "Fell asleep (it holds the frames of P1)",
        "kept": None,
    }


def test_stats_agreement_and_training_leave_it_out_with_a_note(tmp_path, smglive):
    (folder := tmp_path / "study").mkdir()
    session(folder / "P2.smglive", 2, events=2)
    session(copy := tmp_path / "backup.smglive", 1, events=5)
    exclude(session(folder / "P1.smglive", 1), "Fell asleep")
    alone, together = smglive("stats", folder / "P2.smglive", "--json"), smglive("stats", folder, copy, "--json")
    assert together.json == alone.json
    assert together.err.count("is excluded: Fell asleep") == 1
    assert "no recording to compare" in smglive("agreement", folder / "P1.smglive", copy).err
    training = smglive("train", copy, "--validate", folder, "--out", tmp_path / "model")
    assert "no labelled recording to train on" in training.err
