"""Decoding, against videos whose frames carry their own number."""

import queue
from contextlib import closing

import numpy as np
import pytest

from recorder.data.video_link import Alignment, SyncPoint, VideoLink
from recorder.errors import InputError
from recorder.video.picture_buffer import PictureBuffer
from recorder.video.reader import VideoFile
from tests.test_no_network import watched
from tests.videos import copy_video, number_at, number_on, uneven_times, write_video

EVEN = np.arange(300) / 25
UNEVEN = uneven_times(300)
HEVC = {"x265-params": "keyint=50:open-gop=1:log-level=none", "preset": "ultrafast"}
VIDEOS = {
    "phone.mp4": (UNEVEN, {"turn": -90, "size": (108, 192)}),
    "upside-down.mov": (EVEN, {"turn": 180, "codec": "libx265", "options": HEVC}),
    "one-key-frame.mp4": (EVEN, {"options": {"g": "1000", "bf": "3", "b_strategy": "0", "sc_threshold": "0"}}),
    "late-start.mkv": (UNEVEN, {"start_s": 7.3}),
    "camcorder.m2ts": (EVEN, {"start_s": 600, "options": {"x264-params": "keyint=40:open-gop=1:b-adapt=0"}}),
    "b-frames.avi": (EVEN, {}),
    "webcam.avi": (EVEN, {"codec": "mjpeg", "options": {"bf": "0"}}),
    "dvd.mpg": (EVEN, {"codec": "mpeg2video", "options": {"g": "15", "bf": "2"}}),
    "windows.wmv": (EVEN, {"codec": "wmv2", "options": {"g": "50"}}),
    "browser.webm": (UNEVEN, {"codec": "libvpx-vp9", "options": {"g": "60", "deadline": "realtime"}}),
}


class Viewer:
    def __init__(self, path):
        self._news = queue.SimpleQueue()
        self.pictures = PictureBuffer(path, lambda: self._news.put(None))
        self.close = self.pictures.close

    def at(self, video_s):
        """None past the end."""
        self.pictures.want(video_s, (400, 400))
        while video_s < self.pictures.end_s and not self.pictures.problem:
            if (picture := self.pictures.nearest(video_s)) and picture.holds(video_s):
                return picture
            self._news.get(timeout=20)
        return None


@pytest.mark.parametrize("name", VIDEOS)
def test_every_kind_of_video_gives_the_right_frame_upright(tmp_path, name):
    times_s, how = VIDEOS[name]
    random = np.random.default_rng(0)
    starts = [0, len(times_s) - 2, len(times_s) // 3 + 1, *random.integers(1, len(times_s) - 1, 15)]
    numbers = [max(start + step, 0) for start in starts for step in (0, 1, 0, -1, -2)]
    with closing(Viewer(write_video(tmp_path / name, times_s, **how))) as viewer:
        assert [number_on(viewer.at(times_s[number] + 0.002).pixels()) for number in numbers] == numbers
        assert viewer.at(0).pixels().shape[::-1] == how.get("size", (192, 108))
        assert viewer.at(times_s[-1] + 2) is None
        assert number_on(viewer.at(times_s[-1] + 0.002).pixels()) == len(times_s) - 1
        assert not viewer.pictures.problem


@pytest.mark.parametrize("name", ["late-start.mkv", "webcam.avi"], ids=["limited range", "full range"])
def test_a_scaled_picture_keeps_its_colours(tmp_path, name):
    orange = np.full((432, 768, 3), (230, 120, 20), np.uint8)
    path = write_video(tmp_path / name, EVEN[:3], size=(768, 432), scene=lambda _: orange.copy(), **VIDEOS[name][1])
    with closing(Viewer(path)) as viewer:
        pixels = viewer.at(0.002).pixels()
    assert pixels.shape == (224, 400)
    assert list(int(pixels[150, 200]).to_bytes(4)) == pytest.approx([255, 230, 120, 20], abs=4)


def test_tags_that_are_not_utf_8_are_no_obstacle(tmp_path):
    path = write_video(tmp_path / "a.mp4", EVEN[:5])
    video = path.read_bytes()
    assert b"VideoHandler" in video
    path.write_bytes(video.replace(b"VideoHandler", b"Vid\xe9oHandler").replace(b"Lavf", b"L\xe4vf"))
    assert VideoFile.probe(path).origin_s == 0


def test_a_stalled_frame_stays_up_for_as_long_as_it_lasts(tmp_path):
    video_s = UNEVEN[101] - 0.01
    with closing(Viewer(write_video(tmp_path / "a.mp4", UNEVEN))) as viewer:
        picture = viewer.at(video_s)
    assert number_on(picture.pixels()) == number_at(UNEVEN, video_s) == 100
    assert picture.end_s - picture.start_s == pytest.approx(0.9)


def test_a_video_that_was_cut_short_plays_as_far_as_it_goes(tmp_path):
    path = write_video(tmp_path / "a.mkv", EVEN)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with closing(Viewer(path)) as viewer:
        assert viewer.at(11) is None
        assert number_on(viewer.at(2.01).pixels()) == 50


@pytest.mark.parametrize(("name", "start_s"), [("a.mp4", 0), ("a.mkv", 7.3), ("a.ts", 600), ("a.avi", 0)])
@pytest.mark.parametrize("from_s", [0, 4.321])
def test_the_sound_is_where_the_pictures_are(tmp_path, name, start_s, from_s):
    path = write_video(tmp_path / name, EVEN[:150], start_s=start_s, beeps_s=[5], options={"bf": "0"})
    file = VideoFile.probe(path)
    samples = np.concatenate(list(file.sound(from_s, 44_100)))
    heard_s = from_s + np.argmax(np.abs(samples[:, 0]) > 3000) / 44_100
    assert heard_s == pytest.approx(file.first_picture_s + 5, abs=0.003)


def test_time_counts_from_the_start_of_the_file_where_the_sound_starts_first(tmp_path):
    path = write_video(tmp_path / "late.mp4", 0.48 + EVEN[:50], beeps_s=[1])
    with closing(Viewer(path)) as viewer:
        assert number_on(viewer.at(1.49).pixels()) == 25
        assert number_on(viewer.at(0.49).pixels()) == 0
    file, aligned = VideoFile.probe(path), Alignment(SyncPoint(4, 6))
    assert file.duration_s == pytest.approx(2.48)
    assert file.alignment_of(VideoLink(path, aligned)) == aligned
    assert file.alignment_of(VideoLink(path, aligned, counts_from_picture=True)).lead_s == pytest.approx(2.48)
    assert file.alignment_of(VideoLink(path)).lead_s == pytest.approx(0.48)


def test_frames_before_the_first_key_frame_are_shown_and_start_the_clock(tmp_path):
    options = {"x265-params": "keyint=10:min-keyint=10:scenecut=0:open-gop=0:radl=2:log-level=none"}
    whole = write_video(tmp_path / "whole.mts", EVEN[:40], codec="libx265", options=options)
    path = copy_video(whole, tmp_path / "camcorder.mts", from_key=1)  # Frames 8 and 9 are built on key frame 10.
    with closing(Viewer(path)) as viewer:
        assert [number_on(viewer.at(time_s + 0.002).pixels()) for time_s in (1, 0.08, 0.04, 0)] == [33, 10, 9, 8]
    saved = VideoLink(path, Alignment(SyncPoint(0, 1)), counts_from_picture=True)
    assert VideoFile.probe(path).alignment_of(saved).lead_s == pytest.approx(1.08)


@pytest.mark.parametrize(
    ("matrix", "shape", "corner"),
    [
        ((-1, 0, 0, 1), (108, 192), (0, -1)),
        ((1, 0, 0, -1), (108, 192), (-1, 0)),
        ((0, 1, 1, 0), (192, 108), (0, 0)),
        ((0, -1, -1, 0), (192, 108), (-1, -1)),
    ],
)
def test_a_mirrored_video_is_shown_as_its_flag_says(tmp_path, matrix, shape, corner):
    stored = write_video(tmp_path / "a.mp4", EVEN[:3])
    with closing(Viewer(copy_video(stored, tmp_path / "b.mp4", matrix=matrix))) as viewer:
        pixels = viewer.at(0.042).pixels()  # Only its top left corner is white, as stored.
    assert pixels.shape == shape
    assert pixels[corner] & 0xFF > 200


def test_a_video_that_states_no_length_is_measured(tmp_path):
    path = write_video(tmp_path / "a.mkv", EVEN[:100], muxing={"live": "1"})
    assert VideoFile.probe(path).duration_s == pytest.approx(4)


@pytest.mark.parametrize("counts", [(100, 100), (25, 200), (200, 25)])
def test_clips_joined_byte_by_byte_are_refused(tmp_path, counts):
    clips = [write_video(tmp_path / "clip.mts", EVEN[:count], size=(48, 32)).read_bytes() for count in counts]
    (tmp_path / "joined.mts").write_bytes(b"".join(clips))
    with pytest.raises(InputError, match="several clips joined"):
        VideoFile.probe(tmp_path / "joined.mts")


def test_an_unfinished_mp4_is_refused_as_such(tmp_path):
    path = write_video(tmp_path / "a.mp4", EVEN[:30])
    path.write_bytes(path.read_bytes().partition(b"moov")[0][:-4])
    with pytest.raises(InputError, match="cut off before its index was written"):
        VideoFile.probe(path)


def playlists(folder):
    """Each leads to a real video beside it, or to a port on this machine."""
    write_video(folder / "private.ts", EVEN[:30])
    hls = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:1.2,\n{}\n#EXT-X-ENDLIST\n"
    return {
        "local.m3u8": hls.format(folder / "private.ts"),
        "list.mp4": "ffconcat version 1.0\nfile private.ts\n",
        "remote.m3u8": hls.format("http://127.0.0.1:9/a.ts"),
        "stream.sdp": "v=0\no=- 0 0 IN IP4 127.0.0.1\ns=x\nc=IN IP4 127.0.0.1\nt=0 0\nm=video 5004 RTP/AVP 32\n",
    }


def test_a_playlist_leads_to_no_other_file(tmp_path):
    for name, text in list(playlists(tmp_path).items())[:2]:
        (tmp_path / name).write_text(text)
        with pytest.raises(InputError, match="no playlist"):
            VideoFile.probe(tmp_path / name)


def test_no_video_or_playlist_opens_a_socket(tmp_path):
    for name, text in playlists(tmp_path).items():
        (tmp_path / name).write_text(text)
    code = """if True:
        import contextlib, pathlib, sys
        from recorder.video.reader import VideoFile, InputError
        played = []
        for name in sys.argv[1:]:
            with contextlib.suppress(InputError):
                played.append(VideoFile.probe(pathlib.Path(name)).path.name)
        assert played == ["private.ts"]"""
    videos = [path for path in tmp_path.iterdir() if path.is_file()]
    assert watched(tmp_path / "home", "-c", code, *videos, "http://127.0.0.1:9/a.mp4") == ([], [])
