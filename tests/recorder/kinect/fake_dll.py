"""A fake Kinect20.dll: COM objects with real vtables and reference counts, and a thread that plays a script."""

import ctypes
import struct
import sys
import threading
import time
from dataclasses import dataclass, field, replace
from itertools import count, zip_longest
from types import SimpleNamespace

import numpy as np

from tests.recorder.numbered_pictures import stripes

CALLBACK = getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)
E_NOTIMPL, E_FAIL, E_PENDING = (ctypes.c_int32(code).value for code in (0x80004001, 0x80004005, 0x8000000A))
TICKS_PER_FRAME = 333_333
OTHER_SIDE = [0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 16, 17, 18, 19, 12, 13, 14, 15, 20, 23, 24, 21, 22]


@dataclass
class Shot:
    ticks: int
    bodies: dict = field(default_factory=dict)  # Slot to (tracking ID, 25 joint positions).
    floor: tuple = (0.0, 1.0, 0.0, 0.9)
    acquirable: bool = True
    has_event_data: bool = True
    picture: int | None = None  # The number that its colour picture shows, if one comes with it.


@dataclass
class Pause:
    seconds: float
    available: bool


def simulated(poses, *, fps=30, start_s=0.0, slot=0, tracking_id=1):
    """Poses at 30 a second, of which a sensor at 15 fps gives every other one."""
    first = round(start_s * 30)
    shots = [Shot((first + n) * TICKS_PER_FRAME, {slot: (tracking_id, pose)}) for n, pose in enumerate(poses)]
    return shots[:: 30 // fps]


def with_colour(script, every=1):
    """Give the shots pictures, which show their count from 1. In dim light, only every second shot has one."""
    pictures = (None if index % every else index + 1 for index in count())
    return [replace(step, picture=next(pictures)) if isinstance(step, Shot) else step for step in script]


def pausing_at_start(shots, seconds=2.0, after=5):
    return [*shots[:after], Pause(seconds, available=True), *shots[after + round(seconds * 30) :]]


def restarting(shots, every=450, seconds=3.0):
    """As with its microphone muted: it vanishes again and again, and its clock begins anew each time."""
    script = []
    for first in range(0, len(shots), every):
        script += [replace(shot, ticks=shot.ticks - shots[first].ticks) for shot in shots[first : first + every]]
        script.append(Pause(seconds, available=False))
    return script[:-1]


def updating_firmware(shots, seconds=60.0):
    return [Pause(seconds, available=False), *shots]


def with_chair(shots, lead=30, slot=5, tracking_id=99):
    """A still, shrunken body at the side, tracked `lead` frames before anyone else."""
    pose = next(iter(shots[0].bodies.values()))[1]
    chair = (pose - pose[0]) * (0.7, 0.5, 0.7) + pose[0] + (0.9, -0.3, 0.2)
    jitter = np.random.default_rng(0).normal(0, 0.002, (len(shots), *chair.shape))
    return [
        replace(shot, bodies={**(shot.bodies if n >= lead else {}), slot: (tracking_id, chair + jitter[n])})
        for n, shot in enumerate(shots)
    ]


def facing_away(poses):
    """The sensor takes everyone to be facing it, so it calls their left side the right."""
    turned = (poses - poses[:, :1]) * (-1, 1, -1) + poses[:, :1]
    return turned[:, OTHER_SIDE]


def put(address, layout, *values):
    data = struct.pack(layout, *values)
    ctypes.memmove(address, data, len(data))


class ComObject:
    """`methods` maps a place in the vtable, after IUnknown's three, to a function of that method's arguments."""

    def __init__(self, methods):
        self.references = self.fewest_references = 0
        table = {1: lambda: self._count(1), 2: lambda: self._count(-1)} | {3 + i: f for i, f in methods.items()}
        self._callbacks = [self._callback(table.get(index, lambda: E_NOTIMPL)) for index in range(24)]
        self._vtable = (ctypes.c_void_p * 24)(*(ctypes.cast(callback, ctypes.c_void_p) for callback in self._callbacks))
        self._instance = ctypes.c_void_p(ctypes.addressof(self._vtable))

    def hand_out(self, address):
        self._count(1)
        put(address, "P", ctypes.addressof(self._instance))

    def _count(self, change):
        self.references += change
        self.fewest_references = min(self.fewest_references, self.references)
        return max(self.references, 0)

    @staticmethod
    def _callback(function):
        arguments = [ctypes.c_size_t] * function.__code__.co_argcount
        return CALLBACK(ctypes.c_int32, ctypes.c_size_t, *arguments)(lambda _, *values: function(*values) or 0)


class FakeColour:
    """The colour stream, with an event of its own. Its pictures are mirrored, as the sensor's are."""

    WIDTH, HEIGHT, YUY2 = 1920, 1080, 5

    def __init__(self, events):
        self.openings = self.subscribed = 0
        self._events, self._handle, self._shot, self._next_shot = events, events.create(), None, None
        frame = ComObject({
            4: lambda capacity, out, wanted: self._copy(capacity, out, wanted),
            7: lambda out: put(out, "q", self._shot.ticks),
        })  # fmt: skip
        reference = ComObject({0: lambda out: self._acquire(frame, out)})
        arguments = ComObject({0: lambda out: reference.hand_out(out)})
        reader = ComObject({
            0: lambda out: self._subscribe(out),
            1: lambda handle: setattr(self, "subscribed", self.subscribed - (handle == self._handle)),
            2: lambda handle, out: events.reset(handle) or arguments.hand_out(out),
        })  # fmt: skip
        self.source = ComObject({4: lambda out: reader.hand_out(out)})
        self.objects = [self.source, reader, arguments, reference, frame]

    def announce(self, shot):
        if self.subscribed and shot.picture is not None:
            self._next_shot = shot
            self._events.set(self._handle)

    def _subscribe(self, out):
        self.openings += 1
        self.subscribed += 1
        put(out, "P", self._handle)

    def _acquire(self, frame, out):
        self._shot = self._next_shot
        return E_PENDING if frame.references else frame.hand_out(out)

    def _copy(self, capacity, out, wanted):
        size = 2 * self.WIDTH * self.HEIGHT
        if (capacity & 0xFFFFFFFF, wanted & 0xFFFFFFFF) != (size, self.YUY2):
            return E_FAIL
        row = np.full((self.WIDTH, 2), 128, np.uint8)
        row[:, 0] = stripes(self._shot.picture, self.WIDTH)[::-1]
        np.frombuffer((ctypes.c_ubyte * size).from_address(out), np.uint8).reshape(self.HEIGHT, -1)[:] = row.ravel()
        return 0


class FakeKinect:
    """Paced, it keeps to the shots' clock like the sensor. Unpaced or patient, each waits until the last was taken."""

    def __init__(self, script, events, *, paced=False, patient=False):
        self.available, self.opened, self.subscribed = False, 0, 0
        self.openings = 0
        self.threads, self.finished = set(), threading.Event()
        self._events, self._handle, self._shot, self._taken = events, events.create(), None, threading.Event()
        self._pump = threading.Thread(target=self._play, args=(script, paced, patient or not paced), daemon=True)
        self.colour = FakeColour(events)
        bodies = [self._body(slot) for slot in range(6)]
        frame = ComObject({
            0: lambda _, slots: self._refresh(bodies, slots),
            1: lambda out: put(out, "4f", *self._shot.floor),
            2: lambda out: put(out, "q", self._shot.ticks),
        })  # fmt: skip
        reference = ComObject({0: lambda out: self._acquire(frame, out)})
        arguments = ComObject({0: lambda out: reference.hand_out(out)})
        reader = ComObject({
            0: lambda out: self._subscribe(out),
            1: lambda handle: self._tally("subscribed", -(handle == self._handle)),
            2: lambda handle, out: self._event_data(arguments, handle, out),
        })  # fmt: skip
        source = ComObject({5: lambda out: reader.hand_out(out)})
        sensor = ComObject({
            3: lambda: self._tally("opened", 1),
            4: lambda: self._tally("opened", -1),
            6: lambda out: put(out, "?", self.available),
            7: lambda out: self.colour.source.hand_out(out),
            9: lambda out: source.hand_out(out),
        })  # fmt: skip
        self.objects = [sensor, source, reader, arguments, reference, frame, *bodies, *self.colour.objects]
        self.dll = SimpleNamespace(
            GetDefaultKinectSensor=CALLBACK(ctypes.c_int32, ctypes.c_size_t)(lambda out: sensor.hand_out(out) or 0)
        )

    @property
    def is_tidy(self):
        counts = [(thing.references, thing.fewest_references) for thing in self.objects]
        return set(counts) == {(0, 0)} and self.opened == self.subscribed == self.colour.subscribed == 0

    def _tally(self, name, change):
        self.threads.add(threading.get_ident())
        setattr(self, name, getattr(self, name) + change)

    def _subscribe(self, out):
        self._tally("subscribed", 1)
        self.openings += 1
        put(out, "P", self._handle)
        if self._pump.ident is None:
            self._pump.start()

    def _event_data(self, arguments, handle, out):
        self._events.reset(handle)
        if self._next_shot.has_event_data:
            return arguments.hand_out(out)
        self._taken.set()
        return E_FAIL

    def _acquire(self, frame, out):
        self._shot = self._next_shot
        self._taken.set()
        # Like the real one, it gives no new frame while the last is held.
        return frame.hand_out(out) if self._shot.acquirable and not frame.references else E_PENDING

    def _refresh(self, bodies, slots):
        for slot, body in enumerate(bodies):
            address = slots + slot * ctypes.sizeof(ctypes.c_void_p)
            if not ctypes.c_void_p.from_address(address).value:
                body.hand_out(address)

    def _body(self, slot):
        def joints(_, out):
            for index, place in enumerate(self._shot.bodies[slot][1]):
                put(out + 20 * index, "i3fi", index, *place, 1 if index == 24 else 2)

        def orientations(_, out):
            for index in range(25):
                put(out + 20 * index, "i4f", index, 0.1, 0.2, 0.3, index / 32)

        return ComObject({
            0: joints,
            1: orientations,
            6: lambda out: put(out, "i", 2),
            8: lambda out: put(out, "i", 4),
            11: lambda out: put(out, "Q", self._shot.bodies[slot][0]),
            12: lambda out: put(out, "?", slot in self._shot.bodies),
        })  # fmt: skip

    def _play(self, script, paced, patient):
        due = time.perf_counter()
        for step, following in zip_longest(script, script[1:]):
            self.available = not isinstance(step, Pause) or step.available
            due += seconds_between(step, following)
            if isinstance(step, Pause):
                time.sleep(step.seconds)
                continue
            self._taken.clear()
            self._next_shot = step
            self._events.set(self._handle)
            self.colour.announce(step)
            if patient:
                self._taken.wait(10)
            if paced:
                time.sleep(max(due - time.perf_counter(), 0))
        self.finished.set()


def seconds_between(step, following):
    if isinstance(step, Pause):
        return step.seconds
    return (following.ticks - step.ticks) / 1e7 if isinstance(following, Shot) else 1 / 30


class WindowsEvents:
    def __init__(self):
        self._kernel = ctypes.WinDLL("kernel32")
        self._kernel.CreateEventW.restype = ctypes.c_void_p

    def create(self):
        return self._kernel.CreateEventW(None, True, False, None)

    def set(self, handle):
        self._kernel.SetEvent(ctypes.c_void_p(handle))

    def reset(self, handle):
        self._kernel.ResetEvent(ctypes.c_void_p(handle))


def plug_in(script, monkeypatch, **pacing):
    """Make the real declarations load this fake in place of Kinect20.dll."""
    if sys.platform == "win32":
        events, system_dll = WindowsEvents(), ctypes.WinDLL
    else:
        from tests.recorder.kinect.windows_stand_ins import pretend_windows

        events, system_dll = pretend_windows(monkeypatch)
    kinect = FakeKinect(script, events, **pacing)
    monkeypatch.setattr(
        ctypes,
        "WinDLL",
        lambda name, **options: kinect.dll if name == "Kinect20" else system_dll(name, **options),
        raising=False,
    )
    return kinect
