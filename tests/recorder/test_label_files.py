"""Label files as ELAN, BORIS and people write them."""

import re

import pytest
from pympi import Eaf

from recorder.data.labels.annotations import TableOptions, UnknownUnitError
from recorder.errors import InputError
from recorder.files.paths import File
from recorder.formats.registry import read_label_file

BORIS_8 = (
    "Observation id,Observation date,Description,Observation type,Source,Time offset (s),Media duration (s),FPS,"
    "Subject,Behavior,Behavioral category,Modifier #1,Modifier #2,Behavior type"
)
SOURCE = 'o1,2024-01-01,"one; two",Media file,player #1:C:\\videos\\a.mp4;C:\\videos\\b.mp4;c.mp4,2.5,9;9;9,25;25;25'
BORIS_7 = "Observation id,o1\nPlayer #1,a.mp4\nPlayer #1,b.mp4\n\nTime,Subject,Behavior,Modifier 1,Status\n"
ELAN_HEADER = "Begin Time - hh:mm:ss.ms\tBegin Time - msec\tEnd Time - hh:mm:ss.ms\tEnd Time - msec"


@pytest.fixture
def read(tmp_path):
    def annotations(text, name="labels.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_label_file(File(tmp_path / name), TableOptions())[1].annotations

    return annotations


def rows(annotations, *fields):
    return [tuple(getattr(one, field) for field in fields) for one in annotations]


@pytest.mark.parametrize(
    "text",
    [
        "hands\tP1\t00:01:01.500\t61.5\t00:01:03.000\t63.0\t00:00:01.500\t1.5\tnod\n",
        "hands\t\t61500\t63000\t1500\tnod\n",
        "hands\t01\t61.5\t61500\t00:01:01:12\t63.0\t63000\t00:01:03:00\tnod\tA description\n",
        '"#file:///a.mp4 -- offset: 0, duration: 00:02:00.000 / 120.0 / 120000"\n\nhands\t\t61.5\t63.0\tnod\n',
        '"hands","P1",00:01:01.500,00:01:03.000,"nod"\n',
        f"{ELAN_HEADER}\thands\tfeet\n00:01:01.500\t61500\t00:01:03.000\t63000\tnod\t\n",
        "Anfangszeit - msec\tEndzeit - msec\tDauer - msec\thands\n61500\t63000\t1500\tnod\n",
        "Begin Time - ss.msec\tDuration - ss.msec\thands\tFile\n61.5\t1.5\tnod\ta.eaf\n",
        f"{BORIS_8},Start (s),Stop (s),Duration (s)\n{SOURCE},P1,nod,,,,STATE,61.500,63.000,1.500\n",
        f"{BORIS_8},Time\n{SOURCE},P1,nod,,,,START,61.500\n{SOURCE},P1,nod,,,,STOP,63.000\n",
        f"{BORIS_7}63,,nod,,STOP\n61.5,,nod,,START\n",
        "Duration - msec\thands\tEnd Time - msec\tBegin Time - msec\n1500\tnod\t63000\t61500\n",
        "61.5\t63.0\tnod\n",
        "nod,61.5,63\n",
        "Coded by Jo, from the video\n\nBehaviour;Onset (s);Offset (s);Note\nnod;61,5;63;\n",
        "label,start,end\nnod,1:01.5,1:03\n",
        "label,start_ms,duration_ms\nnod,61500,1500\n",
        "start_time end_time label\n61.5 63 nod\n",
    ],
)
def test_every_layout_gives_the_same_event(read, text):
    assert rows(read(text), "text", "seconds") == [("nod", (61.5, 63.0))]


def test_whole_numbers_are_not_taken_for_any_unit(read):
    for text in ("label,start,end\nnod,3,9\n", "nod,3,9\n", "hands\t\t3\t9\tnod\n", "hands\t\t300.0\t900.0\tnod\n"):
        with pytest.raises(UnknownUnitError):
            read(text)
    assert read("class,first frame,frames,duration\n4,3,,7\n")[0].frames == (3, 9)


def test_elans_export_keeps_numbers_quotation_marks_and_files_apart(read):
    found = read('codes\t\t1.0\t2.0\t7\tone.eaf\ntalk\t\t1.0\t2.5\t"Well\tone.eaf\ncodes\t\t3.0\t4.0\t\ttwo.eaf\n')
    assert rows(found, "tier", "text", "observation") == [
        ("codes", "7", "one"),
        ("talk", '"Well', "one"),
        ("codes", "", "two"),
    ]


def test_boris_pairs_by_subject_and_modifiers(read):
    lines = ["P1,touch,,face,None,START,1", "P1,touch,,hair,,START,2", ",touch,,face,,POINT,2.5"]
    lines += ["P1,touch,,face,None,STOP,3", "P1,touch,,hair,,STOP,5"]
    found = read("\n".join([f"{BORIS_8},Time", *(f"{SOURCE},{row}" for row in lines)]))
    assert sorted(rows(found, "seconds", "subject", "modifiers")) == [
        ((1, 3), "P1", "face"),
        ((2, 5), "P1", "hair"),
        ((2.5, 2.5), "No focal subject", "face"),
    ]
    assert found[0].media.starts_s == {"a.mp4": 2.5, "b.mp4": 11.5, "c.mp4": 20.5}


def test_dependent_tiers_take_their_times_from_their_parents(read, tmp_path):
    document = Eaf()
    document.add_annotation("default", 1000, 4000, "whole")
    document.add_linguistic_type("kind", "Symbolic_Subdivision", timealignable=False)
    document.add_linguistic_type("part", "Time_Subdivision")
    document.add_tier("kinds", "kind", "default")
    document.add_tier("parts", "part", "default")
    (parent, (first, last, *_)), *_ = document.tiers["default"][0].items()
    document.tiers["kinds"][1].update(k2=(parent, "second", "k1", None), k1=(parent, "first", None, None))
    document.tiers["kinds"][1].update(k3=("gone", "orphan", None, None))
    document.timeslots.update(ts91=None, ts92=None)
    document.tiers["parts"][0].update(
        p1=(first, "ts91", "a", None), p2=("ts91", "ts92", "b", None), p3=("ts92", last, "c", None)
    )
    document.to_file(str(tmp_path / "made.eaf"))
    found = read((tmp_path / "made.eaf").read_text(), "a.EAF")
    assert dict(rows(found, "text", "seconds")) == {
        **{"whole": (1, 4), "first": (1, 2.5), "second": (2.5, 4)},
        **{"a": (1, 2), "b": (2, 3), "c": (3, 4), "orphan": None},
    }
    assert {one.text for one in found if one.is_estimated} == {"first", "second", "a", "b", "c"}


@pytest.mark.parametrize("declared", ['"words"', 'SYSTEM "other.txt"'])
def test_entities_are_never_expanded(read, tmp_path, declared):
    (tmp_path / "other.txt").write_text("words")
    with pytest.raises(InputError, match="has a DOCTYPE"):
        read(f"<!DOCTYPE a [<!ENTITY e {declared}>]><ANNOTATION_DOCUMENT>&e;</ANNOTATION_DOCUMENT>", "a.eaf")


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a.eaf", "<ANNOTATION_DOCUMENT>", "is not sound XML"),
        ("a.eaf", "<html/>", "not an ELAN annotation file"),
        ("a.boris", "{}", "Export or save its events as CSV or TSV"),
        ("a.csv", "", "no table such as"),
        ("a.csv", f"{BORIS_7}1,,nod,,START\n", "line 6: 'nod' starts and never stops"),
        ("a.csv", f"{BORIS_7}1,,nod,,STOP\n", "line 6: 'nod' stops without having started"),
        ("a.csv", "13,1,20\n", "every cell is a number"),
        ("a.csv", "label,start_s,end_s\nnod,1,5,2,5\n", "line 2: there are 5 cells under a header of 3"),
        ("a.csv", "label,start_s,end_s\nnod,1,nan\n", "line 2: end_s should be seconds"),
        ("a.csv", "label;start_ms;end_ms\nnod;1.500;2.500\n", "with no separator"),
        ("a.txt", "t\t\t500\t900\tnod\nt\t\t1,500\t2,000\tnod\n", "milliseconds with a separator"),
        ("a.txt", "t\t\t1 500\t2 000\tnod\nt\t\t500\t900\tnod\n", "line 1: start should be a number"),
        ("a.csv", "start_s,end_s\n1,2\n", "the header lacks a label"),
        ("a.csv", "label,start_s,onset_s,end_s\n", "start_s and onset_s mean the same"),
        ("a.txt", "hands\t\t00:00:01:12\t00:00:02:00\tnod\n", "a timecode depends on a frame rate"),
        ("a.txt", "t\t\t1.0\t2.0\tnod\nt\t\t3.0\t4.0\tnod\nt\t\t5.0\tlate\tnod\n", "line 3: end should be seconds"),
    ],
)
def test_what_cannot_be_read_names_its_cause(read, name, text, problem):
    with pytest.raises(InputError, match=re.escape(problem)):
        read(text, name)
