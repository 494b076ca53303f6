"""A film's pictures and sound from any moment on, by the file's own timestamps."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from recorder.errors import InputError

# FFmpeg goes by a file's contents, and some of its formats are lists of other files or addresses to fetch.
_SELF_CONTAINED = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf", "protocol_whitelist": "none"}
# Cameras write their tags in any encoding. PyAV 19, which needs Python 3.12, bears with that unasked.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
_CURE = "smglive plays MP4, MOV, MKV, WebM, AVI, MTS, MPG and WMV, but no playlist."
_LONGEST_USUAL_FRAME_S = 0.11
# An MPG stamps only some frames, and after a seek FFmpeg guesses the others wrongly for a while.
_MPG_UNSURE_PACKETS = 45
_SOUND_LEAD_IN_S = 0.5
_SOUND_SLACK_S = 0.02

Samples = NDArray[np.int16]  # (samples, 2)


class Decoded(NamedTuple):
    """Shown from `start_s` until `end_s`. They are equal for a frame that was only passed on the way to another."""

    frame: av.VideoFrame
    start_s: float
    end_s: float


class Picture(NamedTuple):
    """A frame at the size at which it is shown, from `start_s` until `end_s`."""

    frame: av.VideoFrame
    size: tuple[int, int]  # Upright.
    quarter_turns: int
    start_s: float
    end_s: float

    def holds(self, film_s: float) -> bool:
        return self.start_s <= film_s < self.end_s

    def pixels(self) -> NDArray[np.uint32]:
        """(height, width), upright, as 0xFFRRGGBB."""
        # The frame's own converter would stay in memory for as long as the frame.
        colours = VideoReformatter().reformat(self.frame, format="bgra", threads=1).to_ndarray()
        return np.ascontiguousarray(np.rot90(colours.view(np.uint32)[..., 0], self.quarter_turns))


@dataclass(frozen=True)
class FilmFile:
    """Its times count from the first picture. Any thread may use it, as each use opens the file afresh."""

    path: Path
    origin_s: float  # The first picture's own timestamp.
    duration_s: float
    fps: float  # On average.
    size: tuple[int, int]  # Upright, in square pixels.
    quarter_turns: int  # Anticlockwise, to stand it upright.
    bits_per_pixel: int  # Of a `Picture`.
    has_sound: bool

    @classmethod
    def probe(cls, path: Path) -> FilmFile:
        with opened(path) as container:
            stream = _video_stream(container, path)
            first = next(_timed_frames(stream, container.demux(stream)), None)
            if first is None:
                raise InputError(f"{path} has no picture that can be read.")
            frame, origin_s, _ = first
            fps = float(stream.average_rate or stream.guessed_rate or 30)
            if stream.duration and stream.time_base:
                duration_s = float(stream.duration * stream.time_base)
            else:
                duration_s = (container.duration or 0) / av.time_base
            size = (round(frame.width * (stream.sample_aspect_ratio or 1)), frame.height)
            turns = round(frame.rotation / 90) % 4
            upright = (size[1], size[0]) if turns % 2 else size
            bits = _kept_format(frame).padded_bits_per_pixel
            return cls(path, origin_s, duration_s, fps, upright, turns, bits, bool(container.streams.audio))

    def frames(self, container: InputContainer, from_s: float) -> Generator[Decoded, None, None]:
        """Those passed on the way, then the one shown at `from_s`, and all after it. A last frame ends the film."""
        stream = _video_stream(container, self.path)
        wanted_s = self.origin_s + from_s
        early_s = 0.0
        while True:
            # A seek can land late: on a key frame that is shown later than it is decoded, or on none.
            is_from_start = early_s > from_s + 1
            container.seek(round((wanted_s - early_s) * av.time_base))
            held: tuple[av.VideoFrame, float, bool] | None = None
            packets = container.demux(stream)
            if container.format.name == "mpeg" and not is_from_start:
                packets = islice(packets, _MPG_UNSURE_PACKETS, None)
            for frame, time_s, is_whole in _timed_frames(stream, packets, wanted_s - early_s - _LONGEST_USUAL_FRAME_S):
                start_s = time_s - self.origin_s
                if held and start_s <= held[1]:
                    continue
                if start_s > from_s and not (held and held[2]):
                    if is_from_start:
                        raise InputError(f"The timestamps of {self.path} are out of order. Convert it to MP4.")
                    break
                if held:
                    yield Decoded(held[0], held[1], start_s if held[2] else held[1])
                held = (frame, start_s, is_whole)
            else:
                if held and held[2]:
                    yield Decoded(held[0], held[1], held[1] + (_length_s(held[0]) or 1 / self.fps))
                if is_from_start or (held and held[2]):
                    return
            early_s = max(4 * early_s, 0.25)

    def key_frame_s(self, container: InputContainer, film_s: float) -> float:
        """About when the last key frame before this time is. 0 where the file has no index."""
        stream = _video_stream(container, self.path)
        tick_s = float(stream.time_base or 1)
        index = stream.index_entries.search_timestamp(round((self.origin_s + film_s) / tick_s))
        return stream.index_entries[index].timestamp * tick_s - self.origin_s if index >= 0 else 0.0

    def scaled(self, decoded: Decoded, size: tuple[int, int], scaler: VideoReformatter) -> Picture:
        """`size` is the upright one."""
        frame, start_s, end_s = decoded
        width, height = (size[1], size[0]) if self.quarter_turns % 2 else size
        scaled = scaler.reformat(frame, width, height, _kept_format(frame).name)
        return Picture(scaled, size, self.quarter_turns, start_s, end_s)

    def sound(self, from_s: float, rate: int) -> Generator[Samples, None, None]:
        """Without a break from `from_s` on: a gap in the file's sound is filled with silence."""
        with opened(self.path) as container:
            container.seek(round((self.origin_s + from_s - _SOUND_LEAD_IN_S) * av.time_base))
            resampler = av.AudioResampler("s16", "stereo", rate)
            given = 0
            for frame in container.decode(container.streams.audio[0]):
                for block in resampler.resample(frame):
                    samples = block.to_ndarray().astype(np.int16).reshape(-1, 2)
                    late = 0 if block.time is None else round((block.time - self.origin_s - from_s) * rate) - given
                    if given and abs(late) < _SOUND_SLACK_S * rate:  # Timestamps are rounded, and a join would click.
                        late = 0
                    for first in range(0, late, rate):
                        yield np.zeros((min(late - first, rate), 2), np.int16)
                    samples = samples[max(-late, 0) :]
                    given += max(late, 0) + len(samples)
                    if len(samples):
                        yield samples


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    """FFmpeg is handed the open file, never its name, and may open nothing itself."""
    try:
        if not path.is_file():
            raise InputError(f"The film {path} is not there.")
        with path.open("rb") as file, av.open(file, "r", container_options=_SELF_CONTAINED, **_ANY_TAGS) as container:
            yield container
    except av.FFmpegError as error:
        raise InputError(f"{path} can't be read as a film. {_CURE}") from error
    except OSError as error:
        raise InputError(f"The film {path} can't be read: {error.strerror or error}.") from error


def _video_stream(container: InputContainer, path: Path) -> av.VideoStream:
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
        raise InputError(f"{path} has no picture that can be read.")
    if not stream.codec_context.is_open:
        stream.thread_type = "AUTO"
    return stream


def _timed_frames(
    stream: av.VideoStream, packets: Iterable[av.Packet[av.VideoStream]], hurry_until_s: float = -math.inf
) -> Iterator[tuple[av.VideoFrame, float, bool]]:
    """From the next key frame on: each frame, its timestamp, and whether all the frames after it will come too.

    Before `hurry_until_s`, frames that no other depends on are not decoded.
    """
    assert stream.time_base is not None
    tick_s = float(stream.time_base)
    stores_order_only = stream.container.format.name == "avi"  # It has no times for frames that are shown out of order.
    hurried_s = -math.inf
    key_s: float | None = None
    time_s = 0.0
    for packet in packets:
        packet_s = None if packet.pts is None or stores_order_only else packet.pts * tick_s
        if key_s is None:
            if not packet.is_keyframe:
                continue
            key_s = -math.inf if packet_s is None else packet_s
        stream.codec_context.skip_frame = "DEFAULT"
        if packet_s is not None and packet_s < hurry_until_s and not packet.is_keyframe:
            stream.codec_context.skip_frame = "NONREF"
            hurried_s = max(hurried_s, packet_s)
        try:
            frames = stream.decode(packet)
        except av.InvalidDataError:
            continue  # A damaged stretch costs only its own pictures.
        for frame in frames:
            ticks = frame.dts if stores_order_only else frame.pts
            time_s = time_s + _length_s(frame) if ticks is None else ticks * tick_s
            if time_s >= key_s:  # Any before it were built on frames that the seek jumped over.
                yield frame, time_s, time_s >= hurried_s


def _kept_format(frame: av.VideoFrame) -> av.VideoFormat:
    """A camera's own YUV takes three eighths of the memory that the screen's colours do."""
    return frame.format if frame.format.name.startswith("yuv") else av.VideoFormat("bgra")


def _length_s(frame: av.VideoFrame) -> float:
    return float(frame.duration * frame.time_base) if frame.duration and frame.time_base else 0.0
