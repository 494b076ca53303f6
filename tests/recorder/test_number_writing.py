"""Numbers as text, against Python's own formatting."""

import io

import numpy as np
import pytest

from recorder.files.number_writing import NumberStyle
from recorder.files.writing import write_blocks

RANDOM = np.random.default_rng(0)
EDGES = [0, -0.0, 1, 100, 1e8, 1e-4, 1e-5, 0.1, 0.01, 0.99999994, 99999992, *2.0 ** np.arange(-20, 20)]
USUAL = np.r_[EDGES, RANDOM.uniform(-5, 5, 3000), RANDOM.uniform(-5, 5, 500).round(3)].astype(np.float32)
ANY = RANDOM.integers(0, 0x7F800000, 3000, np.uint32).view(np.float32)  # Up to infinity's bits.


def texts(values, **style):
    return NumberStyle(**style).text_of(values[:, None]).decode().splitlines()


def test_all_digits_are_those_of_printf():
    values = np.r_[USUAL, ANY]
    assert texts(values, has_all_digits=True) == [f"{value:.9g}" for value in values.tolist()]


def test_the_fewest_digits_are_numpys_and_read_back_exactly():
    assert texts(USUAL, pointed_columns=[0]) == [repr(float(str(value))) for value in USUAL]
    np.testing.assert_array_equal(np.array(texts(ANY), np.float32), ANY)


def test_cells_are_separated_and_gaps_named():
    values = np.array([[2, 2, np.nan], [np.inf, -1.5e-7, 0]], np.float32)
    assert NumberStyle("\t", "n/a", pointed_columns=[1]).text_of(values) == b"2\t2.0\tn/a\nn/a\t-1.5e-07\t0\n"


def test_blocks_are_written_in_order_and_a_failure_in_the_last_is_raised():
    file = io.BytesIO()
    with pytest.raises(ZeroDivisionError):
        write_blocks(file, lambda divisor: b"%d " % (60 / divisor), [6, 5, 4, 3, 2, 1, 0])
    assert file.getvalue() == b"10 12 15 20 30 60 "
