"""Span arithmetic, against sets of frames."""

from hypothesis import given
from hypothesis import strategies as st

from recorder.data.spans import FRAMES, merged, seconds_in, shared, subtracted

spans = st.lists(st.tuples(st.integers(1, 40), st.integers(0, 8)).map(lambda pair: (pair[0], sum(pair))), max_size=6)


def frames_in(spans):
    return {frame for first, last in spans for frame in range(first, last + 1)}


@given(spans, spans)
def test_spans_of_frames_behave_as_sets(ours, theirs):
    assert frames_in(merged(ours, FRAMES)) == frames_in(ours)
    assert frames_in(subtracted(ours, theirs, FRAMES)) == frames_in(ours) - frames_in(theirs)
    assert frames_in(shared(ours, theirs, FRAMES)) == frames_in(ours) & frames_in(theirs)


def test_spans_that_touch_are_one():
    assert merged([(4, 6), (1, 3), (8, 9)], FRAMES) == ((1, 6), (8, 9))
    assert merged([(4.0, 6.0), (1.0, 4.0), (7.0, 9.0)]) == ((1, 6), (7, 9))


def test_seconds_exclude_their_end():
    assert subtracted([(0.0, 10.0)], [(0.0, 2.0), (4.0, 5.0), (10.0, 12.0)]) == ((2, 4), (5, 10))
    assert seconds_in(shared([(0.0, 10.0)], [(8.5, 12.0)])) == 1.5
