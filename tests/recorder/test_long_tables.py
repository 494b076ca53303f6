"""The rows of label tables, and their limits."""

import re

import pytest

from recorder.errors import InputError
from recorder.files import limits
from recorder.files.fixed_tables import read_table
from recorder.files.paths import File

COUNT = 60


@pytest.fixture
def read(tmp_path):
    def table(lines):
        (tmp_path / "a.csv").write_text("\n".join(["A title " * 20, "", "end,label", *lines]), encoding="utf-8")
        return list(read_table(File(tmp_path / "a.csv"), ("label", "end")))

    return table


@pytest.mark.parametrize(
    ("row", "label", "height"),
    [("{0},né{1}", "né{}", 1), (" {0}.0 , n{1} ,,\n,", "n{}", 2), ('"{0},0","n,\n{1}"\n', "n,\n{}", 3)],
    ids=["plain", "untidy", "quoted"],
)
def test_each_row_keeps_its_cells_and_its_line(read, row, label, height):
    rows = read(row.format(index, index // 9) for index in range(COUNT))
    assert [row.whole_number("end") for row in rows] == list(range(COUNT))
    assert [row.cells["label"] for row in rows] == [label.format(index // 9) for index in range(COUNT)]
    assert [row.line for row in rows] == list(range(4, 4 + COUNT * height, height))


def test_times_may_be_written_in_several_ways_in_one_column(read):
    rows = read(f"{time},n" for time in ("1.5", "1:02.5", "'+2", "1:00:03", '"0:04,25"', "1e1"))
    assert [row.time_s("end") for row in rows] == [1.5, 62.5, 2, 3603, 4.25, 10]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("x,n", "line 64: end should be a number, not 'x'"),
        ("2.000,n", "line 64: end should be a whole number with no separator"),
        ("1,n,1", "line 64: expected end, label, but found '1, n, 1'"),
        ('1,"n', "line 64: a quotation mark is not closed"),
        ("1," + "n" * 2**16, "line 64: the row is past the limit"),
        ("\n" * 500, "past the limit of 100 empty rows"),
        ("1,n\n" * 100_000, "past the limit of 100,000 rows"),
    ],
    ids=["word", "thousands", "wide", "unclosed", "long", "empty", "many"],
)
def test_a_fault_far_down_is_named_by_its_line(read, monkeypatch, row, problem):
    monkeypatch.setattr(limits, "MAX_EMPTY_ROWS", 100)
    with pytest.raises(InputError, match=re.escape(problem)):
        [one.whole_number("end") for one in read([*["1,n"] * COUNT, row, "1,n"])]
