import numpy as np

from decoder.ring import Ring


def test_a_ring_gives_back_its_newest_values_across_its_end():
    ring = Ring(8, (np.int64, 2))
    series = np.arange(60).reshape(-1, 2)
    for start in range(0, 30, 5):
        ring.put(start, series[start : start + 5])
        for first in range(max(start - 3, 0), start + 6):
            np.testing.assert_array_equal(ring.between(first, start + 5), series[first : start + 5])
    assert ring.at(np.array([29, 22])).tolist() == [[58, 59], [44, 45]]
