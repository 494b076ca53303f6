import threading

import numpy as np

from recorder.data.frames import empty_frames
from recorder.live.ring import RingBuffer


def numbered(first, count):
    """Each frame carries its number at both ends and throughout, so that a torn one shows."""
    frames = empty_frames(count)
    frames["number"] = np.arange(first, first + count)
    frames["joints"] = frames["number"][:, None, None, None]
    frames["followed"] = frames["number"] % 100
    return frames


def test_each_reader_has_its_own_cursor():
    ring = RingBuffer(8)
    quick, slow = ring.reader(), ring.reader()
    ring.write(numbered(0, 6))
    assert quick.read()["number"].tolist() == list(range(6))
    assert ring.room() == 2
    ring.write(numbered(6, 5))
    assert quick.read()["number"].tolist() == list(range(6, 11))
    assert quick.overrun == 0
    assert slow.read()["number"].tolist() == list(range(3, 11))
    assert slow.overrun == 3
    assert len(slow.read()) == 0


def test_frames_that_the_writer_has_begun_to_overwrite_are_dropped():
    ring = RingBuffer(8)
    reader = ring.reader()
    ring.write(numbered(0, 8))
    ring.claimed += 2
    ring.frames["joints"][:2, 0] = -1
    assert reader.read()["number"].tolist() == list(range(2, 8))
    assert reader.overrun == 2


def test_a_slow_reader_sees_a_counted_overrun_and_never_a_torn_frame():
    ring, total = RingBuffer(64), 60_000
    reader = ring.reader()
    ring.write(numbered(0, 100))
    writer = threading.Thread(target=lambda: [ring.write(numbered(first, 20)) for first in range(100, total, 20)])
    writer.start()
    numbers = []
    while reader.position < total:
        frames = reader.read(timeout_s=0.1)
        assert (frames["joints"] == frames["number"][:, None, None, None]).all()
        assert (frames["followed"] == frames["number"] % 100).all()
        numbers += frames["number"].tolist()
    writer.join()
    assert numbers == sorted(set(numbers))
    assert reader.overrun == total - len(numbers) > 0
