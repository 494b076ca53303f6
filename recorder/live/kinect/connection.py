"""One open connection to the sensor's body stream. It must live and die on a single thread."""

import ctypes
import math
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np

from recorder.data.frames import BODY_SLOTS, Frames, empty_frames
from recorder.data.skeleton import JOINT_COUNT, JointState

_JOINT = np.dtype([("type", "<i4"), ("position", "<f4", (3,)), ("state", "<i4")])
_ORIENTATION = np.dtype([("type", "<i4"), ("quaternion", "<f4", (4,))])
_SIGNALLED, _TIMED_OUT = 0, 0x102


def errors_of(declarations: ModuleType) -> tuple[type[Exception], ...]:
    """Return what a call into the runtime may raise. A NULL where an object was promised surfaces as ValueError."""
    return declarations.COMError, OSError, ValueError


def default_sensor(declarations: ModuleType) -> Any:
    sensor = ctypes.POINTER(declarations.IKinectSensor)()
    declarations.DefaultKinectSensor._GetDefaultKinectSensorProto(ctypes.byref(sensor))
    if not sensor:
        raise OSError("the Kinect runtime offers no sensor")
    return sensor


def wait_for_frame(declarations: ModuleType, handle: int | None, timeout_s: float) -> bool:
    """Wait for a reader to announce a frame, and return whether it did."""
    outcome = declarations._WaitForSingleObject(handle, round(timeout_s * 1000))
    if outcome not in (_SIGNALLED, _TIMED_OUT):
        raise OSError(f"waiting for a frame failed with {outcome:#x}")
    return bool(outcome == _SIGNALLED)


class Connection:
    """The sensor and its body reader. comtypes releases each COM object when its last Python reference goes."""

    def __init__(self, declarations: ModuleType) -> None:
        self._api = declarations
        self.errors = errors_of(declarations)
        self._sensor: Any = None
        self._reader: Any = None
        self._handle: int | None = None
        self._slots = (ctypes.POINTER(declarations.IBody) * BODY_SLOTS)()
        self._bodies: list[Any] = []
        self._joints = (declarations._Joint * JOINT_COUNT)()
        self._orientations = (declarations._JointOrientation * JOINT_COUNT)()

    def open(self) -> None:
        sensor = default_sensor(self._api)
        sensor.Open()
        self._sensor = sensor
        # The body reader alone: with colour, the rate halves in dim light.
        self._reader = sensor.BodyFrameSource.OpenReader()
        self._handle = self._reader.SubscribeFrameArrived()

    def close(self) -> None:
        if self._handle is not None:
            with suppress(*self.errors):
                self._reader.UnsubscribeFrameArrived(self._handle)
        self._hold_bodies()
        self._bodies = []
        self._reader = self._handle = None
        if self._sensor is not None:
            with suppress(*self.errors):
                self._sensor.Close()
        self._sensor = None

    def is_available(self) -> bool:
        return bool(self._sensor.IsAvailable)

    def wait(self, timeout_s: float) -> bool:
        return wait_for_frame(self._api, self._handle, timeout_s)

    def acquire(self) -> Frames:
        """Return one frame, with all but its number and the host's times. Each foreign call costs a turn at the GIL."""
        frames = empty_frames(1)
        event = self._reader.GetFrameArrivedEventData(self._handle)  # This is what re-arms the handle.
        frame = event.FrameReference.AcquireFrame()
        frames["sensor_ticks"] = frame.RelativeTime
        plane = frame.FloorClipPlane
        frame.GetAndRefreshBodyData(BODY_SLOTS, self._slots)
        del frame  # The sensor delivers no new frame while this one is held.
        if math.isclose(math.hypot(plane.x, plane.y, plane.z), 1, abs_tol=0.01):
            frames["floor"] = plane.x, plane.y, plane.z, plane.w
        self._hold_bodies()
        for slot, body in enumerate(self._bodies):
            if body and body.IsTracked:
                self._copy_body(body, frames[0], slot)
        return frames

    def _hold_bodies(self) -> None:
        # Indexing the array makes a wrapper that releases without having added a reference: do it once only.
        self._bodies = self._bodies or [self._slots[slot] for slot in range(BODY_SLOTS)]

    def _copy_body(self, body: Any, frame: np.void, slot: int) -> None:
        body.GetJoints(JOINT_COUNT, self._joints)
        body.GetJointOrientations(JOINT_COUNT, self._orientations)
        joints = np.frombuffer(self._joints, _JOINT)
        is_real = np.isfinite(joints["position"]).all(axis=1) & (joints["position"][:, 2] > 0)
        frame["tracking_ids"][slot] = body.TrackingId
        frame["joints"][slot] = np.where(is_real[:, None], joints["position"], np.nan)
        frame["joint_states"][slot] = np.where(is_real, joints["state"], JointState.NOT_TRACKED)
        frame["orientations"][slot] = np.frombuffer(self._orientations, _ORIENTATION)["quaternion"]
        frame["hand_states"][slot] = body.HandLeftState, body.HandRightState
