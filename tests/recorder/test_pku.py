"""PKU-MMD, laid out as people have it."""

import shutil

import numpy as np
import pytest

from recorder.errors import InputError
from recorder.formats.discovery import find_one_recording
from tests.support import acted, all_frames

ROWS = [" ".join(f"{value:.3f}" for value in [*pose.ravel(), *[0] * 75]) for pose in acted()[:20]]


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path


def spans(path):
    return [
        (event.label, event.start_frame, event.end_frame) for event in find_one_recording(path).ground_truth().events
    ]


@pytest.mark.parametrize(
    ("skeleton", "labels"),
    [
        ("Data/PKU_Skeleton_Renew/0005-M.txt", "Label/Train_Label_PKU_final/0005-M.txt"),
        ("skeleton/0005-M.skeleton", "label/0005-M.label"),
        ("0005-M.skeleton", "0005-M.label"),
        ("0005-M.TXT", "Labels/0005-m.txt"),
    ],
)
def test_the_labels_are_found_however_the_recording_is_named(tmp_path, skeleton, labels):
    folder = tmp_path / "a" / "b" / "PKU"
    path = write(folder / skeleton, ROWS)
    write(folder / labels, ["26,0,9,2"])
    archive = tmp_path / shutil.make_archive(tmp_path / "pku", "zip", folder)
    for named in (folder, path.parent, path, archive, archive / "0005-M"):
        assert spans(named) == [("pku_26", 1, 10)]


def test_skeletons_and_labels_in_zips_of_their_own(tmp_path):
    write(tmp_path / "one/PKU_Skeleton_Renew/0005-M.txt", ROWS)
    write(tmp_path / "two/final/0005-M.txt", ["26,0,9,2"])
    shutil.make_archive(tmp_path / "PKU/Data/skeletons", "zip", tmp_path / "one")
    shutil.make_archive(tmp_path / "PKU/Label/final", "zip", tmp_path / "two")
    assert spans(tmp_path / "PKU/Data/skeletons.zip") == [("pku_26", 1, 10)]


def test_label_files_that_disagree_are_named_and_the_frames_still_read(tmp_path):
    path = write(tmp_path / "skeleton/0005-M.txt", [*ROWS[:5], " " * 149, *ROWS[6:]])
    write(tmp_path / "label/0005-M.txt", ["26,0,9,2"])
    write(tmp_path / "label old/0005-M.txt", ["25,0,9,2"])
    frames = all_frames(find_one_recording(path))
    assert len(frames) == 20
    assert np.flatnonzero(~frames["tracking_ids"].any(axis=1)).tolist() == [5]
    with pytest.raises(InputError, match="give different labels for 0005-M"):
        spans(path)
