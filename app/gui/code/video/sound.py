"""The video's sound, kept in time with the playhead."""

from __future__ import annotations

from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TYPE_CHECKING

from PyQt6.QtCore import QIODevice, QLoggingCategory

from recorder.video.reader import Samples, VideoFile

if TYPE_CHECKING:
    from PyQt6.QtMultimedia import QAudioSink

_RATE = 48_000
_SAMPLE_BYTES = 4
_BUFFER_S = 0.25
_MOST_SLIP_S = 0.12
_BLOCKS_AT_A_TIME = 16


def open_speaker() -> QAudioSink | None:
    """Open the sound output. Return None if there is no device, or the system lacks the libraries of Qt Multimedia."""
    QLoggingCategory.setFilterRules("qt.multimedia.*=false")  # It lists what it looked for, on the terminal.
    try:
        from PyQt6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices
    except ImportError:
        return None
    if (device := QMediaDevices.defaultAudioOutput()).isNull():
        return None
    layout = QAudioFormat()
    layout.setSampleRate(_RATE)
    layout.setChannelCount(2)
    layout.setSampleFormat(QAudioFormat.SampleFormat.Int16)
    speaker = QAudioSink(device, layout)
    speaker.setBufferSize(round(_BUFFER_S * _RATE) * _SAMPLE_BYTES)
    return speaker


class Sound:
    """A video's sound. The window's thread calls `follow` often, and another thread decodes."""

    def __init__(self, file: VideoFile) -> None:
        self.problem = ""
        self._file = file
        self._decoder = ThreadPoolExecutor(1, "sound")
        self._speaker: QAudioSink | None = None
        self._inlet: QIODevice | None = None
        self._blocks: Generator[Samples, None, None] | None = None
        self._coming: Future[bytes] | None = None
        self._waiting = b""
        self._waiting_from_s = 0.0
        self._bytes_per_s = 1.0  # Of the video.
        self._has_begun = False

    def follow(self, video_s: float, rate: float) -> None:
        """Keep the sound at this time in the video. `rate` is the video's seconds for each real one."""
        if self.problem:
            return
        if self._blocks is None or abs(self._heard_s() - video_s) > (_MOST_SLIP_S if self._has_begun else 1.0):
            self._start(video_s, rate)
        if self._coming and self._coming.done() and len(self._waiting) < _BUFFER_S * self._bytes_per_s:
            if self._coming.exception():
                self.stop()
                self.problem = "its sound can't be read"
                return
            self._waiting += self._coming.result()
            self._ask_for_more()
        if not self._has_begun:  # What fell due while it was being decoded is past.
            self._take(round((video_s - self._waiting_from_s) * self._bytes_per_s))
        if self._speaker and self._inlet and self._waiting:
            self._has_begun = True
            self._take(self._inlet.write(self._waiting[: self._speaker.bytesFree()]))

    def stop(self) -> None:
        self.problem = ""  # The next start tries again.
        if self._speaker:
            self._speaker.reset()
        if self._blocks:
            self._decoder.submit(self._blocks.close)
        self._speaker = self._inlet = self._blocks = self._coming = None

    def close(self) -> None:
        self.stop()
        self._decoder.shutdown(wait=False)

    def _heard_s(self) -> float:
        queued = self._speaker.bufferSize() - self._speaker.bytesFree() if self._speaker else 0
        return self._waiting_from_s - queued / self._bytes_per_s

    def _start(self, video_s: float, rate: float) -> None:
        self.stop()
        self._speaker = open_speaker()  # Afresh, as headphones come and go.
        self._inlet = self._speaker.start() if self._speaker else None
        if self._inlet is None:
            self.problem = "no sound device"
            return
        samples_per_s = round(_RATE / rate)
        self._bytes_per_s = samples_per_s * _SAMPLE_BYTES
        self._blocks = self._file.sound(video_s, samples_per_s)
        self._waiting = b""
        self._waiting_from_s = video_s
        self._has_begun = False
        self._ask_for_more()

    def _ask_for_more(self) -> None:
        blocks = islice(self._blocks or (), _BLOCKS_AT_A_TIME)
        silence = bytes(_RATE)  # For a sound track that is shorter than its video.
        self._coming = self._decoder.submit(lambda: b"".join(block.tobytes() for block in blocks) or silence)

    def _take(self, count: int) -> None:
        count = min(max(count - count % _SAMPLE_BYTES, 0), len(self._waiting))
        self._waiting = self._waiting[count:]
        self._waiting_from_s += count / self._bytes_per_s
