"""Stand-ins for cameras, put in at PyAV's own two calls. Each plays an FFmpeg filter graph at a camera's pace."""

import errno
import os
from dataclasses import dataclass

import av

_open = av.open


def clip_graph(path, filters="null"):
    """Return the graph that plays a 30 fps clip over and over."""
    return f"movie={path}:loop=0,settb=1/30,setpts=N,{filters}"


@dataclass
class StandInCamera:
    graph: str = "testsrc=size=320x240:rate=30"
    name: str = "Stand-in camera"
    address: str = "/dev/video0"
    is_plugged: bool = True
    refusal: int = 0  # The errno with which opening fails.
    times_opened: int = 0
    pictures_read: int = 0
    is_on: bool = False

    def open(self):
        if code := self.refusal or (errno.EBUSY if self.is_on else 0):
            raise av.FFmpegError(code, os.strerror(code))
        self.times_opened += 1
        self.is_on = True
        self._container = _open(f"{self.graph},realtime", format="lavfi")
        return self

    def decode(self, video):
        for picture in self._container.decode(video=video):
            if not self.is_plugged:
                raise av.FFmpegError(errno.ENODEV, os.strerror(errno.ENODEV))
            self.pictures_read += 1
            yield picture

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._container.close()
        self.is_on = False


def plug_in(monkeypatch, *cameras):
    """Make these the computer's only cameras, and return the first."""

    def listed(_driver):
        plugged = [one for one in cameras if one.is_plugged]
        return [av.DeviceInfo(one.address, one.name, False, ["video"]) for one in plugged]

    def opened(name, *arguments, **options):
        if options.get("format") not in ("v4l2", "dshow", "avfoundation"):
            return _open(name, *arguments, **options)
        for one in cameras:
            if one.is_plugged and one.address in name:
                return one.open()
        raise av.FFmpegError(errno.ENOENT, os.strerror(errno.ENOENT))

    monkeypatch.setattr(av, "enumerate_input_devices", listed)
    monkeypatch.setattr(av, "open", opened)
    return cameras[0] if cameras else None
