"""The pictures around the playhead, kept ready by a thread, so that a step either way costs nothing."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from recorder.errors import InputError
from recorder.video.container import opened
from recorder.video.reader import Decoded, Picture, VideoFile

_MOST_BYTES = 100_000_000
_LONGEST_STRETCH_S = 1.0
_AHEAD, _KEPT_AHEAD, _KEPT_BEHIND = 0.4, 1.0, 2.2  # In stretches.
_WORTH_DECODING_S = 1.5  # Anything further ahead is reached sooner by seeking.
_SHORT_CUT_S = 0.2  # And so is a key frame this far ahead.
_GLIMPSE_S = 0.1
_JUST_BEFORE_S = 1e-6


class _Wish(NamedTuple):
    video_s: float
    room: tuple[int, int]
    is_playing: bool


class PictureBuffer:
    """One thread calls `want` and `nearest`. The decoding thread alone replaces the other fields, each whole."""

    def __init__(self, path: Path, on_news: Callable[[], None] = lambda: None) -> None:
        """`on_news` is called from the decoding thread."""
        self.file: VideoFile | None = None
        self.problem = ""
        self.end_s = math.inf  # Until the last frame has been seen, since a file's stated length can be wrong.
        self.is_idle = False
        self._kept: tuple[Picture, ...] = ()
        self._size = (0, 0)
        self._wish: _Wish | None = None
        self._on_news = on_news
        self._woken = threading.Event()
        self._is_closed = False
        self._thread = threading.Thread(target=self._run, args=(path,), name="film", daemon=True)
        self._thread.start()

    def want(self, video_s: float, room: tuple[int, int], *, is_playing: bool = False) -> None:
        """`room` is the width and height, in pixels, that the picture will be shown within."""
        if (wish := _Wish(video_s, room, is_playing)) != self._wish:
            self._wish = wish
            self._woken.set()

    def nearest(self, video_s: float) -> Picture | None:
        """The right picture if it `holds` that time, and otherwise a stand-in until that one is ready."""
        return min(
            self._kept,
            key=lambda one: (not one.holds(video_s), abs(one.start_s - video_s), one.size != self._size),
            default=None,
        )

    def close(self) -> None:
        self._is_closed = True
        self._woken.set()
        self._thread.join(timeout=2)  # A disk that has stopped answering must not hold up the window.

    def _run(self, path: Path) -> None:
        try:
            self.file = file = VideoFile.probe(path)
            self._on_news()
            with opened(path) as container:
                self._serve(file, container)
        except Exception as error:
            self.problem = str(error) if isinstance(error, InputError) else f"{path} can't be played: {error!r}"
            self._on_news()

    def _serve(self, file: VideoFile, container: InputContainer) -> None:
        scaler = VideoReformatter()
        run: Iterator[Decoded] = iter(())
        run_s = math.inf  # Where the run's next whole picture will be.
        glimpsed_s = 0.0
        while True:
            self._woken.clear()
            if self._is_closed:
                return
            wish = self._wish
            if wish:
                self._size = fitted(file.size, wish.room)
            stretch_s = _stretch_s(file, self._size)
            need_s = self._first_need(wish, stretch_s, file.first_picture_s) if wish else None
            self.is_idle = need_s is None
            if wish is None or need_s is None:
                self._woken.wait()
                continue
            has_short_cut = need_s == wish.video_s and file.key_frame_s(container, need_s) > run_s + _SHORT_CUT_S
            if has_short_cut or not run_s <= need_s <= run_s + _WORTH_DECODING_S:
                run_s = max(need_s - stretch_s, file.first_picture_s) if need_s < wish.video_s else need_s
                run = file.frames(container, run_s)
            decoded = next(run, None)
            if decoded is None:
                self.end_s = min(run_s, self.end_s)
                run_s = math.inf
                self._on_news()
                continue
            _, start_s, end_s = decoded
            is_useful = end_s > max(run_s, wish.video_s - (0 if wish.is_playing else _KEPT_BEHIND * stretch_s))
            run_s = max(run_s, end_s)
            if is_useful and self._holding(start_s):
                continue
            if not is_useful and (self._holding(wish.video_s) or time.monotonic() - glimpsed_s < _GLIMPSE_S):
                continue
            glimpsed_s = time.monotonic()
            picture = file.scaled(decoded if is_useful else decoded._replace(end_s=start_s), self._size, scaler)
            first_s, last_s = wish.video_s - _KEPT_BEHIND * stretch_s, wish.video_s + _KEPT_AHEAD * stretch_s
            self._kept = (
                picture,
                *(
                    one
                    for one in self._kept
                    if one.end_s > max(first_s, one.start_s) and one.start_s <= last_s and one.start_s != start_s
                ),
            )
            if not is_useful or picture.holds((self._wish or wish).video_s):  # It may have moved on meanwhile.
                self._on_news()

    def _holding(self, video_s: float) -> Picture | None:
        return next((one for one in self._kept if one.holds(video_s) and one.size == self._size), None)

    def _first_need(self, wish: _Wish, stretch_s: float, first_picture_s: float) -> float | None:
        """The playhead's own picture, then those ahead, and then, at rest, those behind."""
        need_s = max(wish.video_s, first_picture_s)
        while need_s < min(wish.video_s + _AHEAD * stretch_s, self.end_s):
            if (picture := self._holding(need_s)) is None:
                return need_s
            need_s = picture.end_s
        need_s = wish.video_s
        while not wish.is_playing and max(wish.video_s - stretch_s, first_picture_s) <= need_s < self.end_s:
            if (picture := self._holding(need_s)) is None:
                return need_s
            need_s = picture.start_s - _JUST_BEFORE_S
        return None


def fitted(size: tuple[int, int], room: tuple[int, int]) -> tuple[int, int]:
    """As large as fits, but no larger than it is. FFmpeg converts the colours of an even size ten times as fast."""
    scale = min(room[0] / size[0], room[1] / size[1], 1.0)
    return 2 * max(round(size[0] * scale) // 2, 1), 2 * max(round(size[1] * scale) // 2, 1)


def _stretch_s(file: VideoFile, size: tuple[int, int]) -> float:
    """How much is decoded at a time behind the playhead."""
    bytes_per_s = max(file.bits_per_pixel / 8 * size[0] * size[1] * file.fps, 1)
    return min(_MOST_BYTES / bytes_per_s / (_KEPT_AHEAD + _KEPT_BEHIND), _LONGEST_STRETCH_S)
