"""Just enough of comtypes and kernel32 to run pykinect2's real declarations off Windows."""

import _ctypes
import ctypes
import ctypes.wintypes
import sys
import threading
from types import ModuleType, SimpleNamespace
from unittest.mock import Mock

from recorder.live.kinect import declarations


class ComError(Exception):
    def __init__(self, hresult):
        self.hresult = hresult


class Guid(ctypes.Structure):
    _fields_ = (("words", ctypes.c_uint32 * 4),)

    def __init__(self, _text=""):
        super().__init__()


class FileTime(ctypes.Structure):
    _fields_ = (("low", ctypes.c_uint32), ("high", ctypes.c_uint32))


class InterfacePointer(ctypes.c_void_p):
    def call(self, index, types, values):
        vtable = ctypes.POINTER(ctypes.c_void_p).from_address(self.value)
        return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, *types)(vtable[index])(self.value, *values)

    def __del__(self):
        if self.value:
            self.call(2, (), ())


def method_for(index, parameters):
    def method(pointer, *inputs):
        outputs = [kind._type_() for flags, kind, _ in parameters if "out" in flags]
        if (
            result := pointer.call(index, [kind for _, kind, _ in parameters], [*inputs, *map(ctypes.byref, outputs)])
        ) < 0:
            raise ComError(result)
        return next(
            (out if isinstance(out, InterfacePointer | ctypes.Structure) else out.value for out in outputs), None
        )

    return method


class Interface(type):
    def __init__(cls, name, bases, namespace):
        cls.__pointer_type__ = type(f"POINTER({name})", (InterfacePointer,), {})
        if sys.version_info < (3, 14):
            ctypes._pointer_type_cache[cls] = cls.__pointer_type__

    def __setattr__(cls, name, value):
        super().__setattr__(name, value)
        for index, (flags, method_name, parameters) in enumerate(value if name == "_methods_" else (), start=3):
            method = method_for(index, parameters)
            setattr(ctypes.POINTER(cls), method_name, property(method) if "propget" in flags else method)


class Events:
    HANDLE = 2**40 + 4  # Too wide for the 32 bits that pykinect2 declares.

    def __init__(self):
        self._events = {}

    def create(self):
        handle = self.HANDLE + 4 * len(self._events)
        self._events[handle] = threading.Event()
        return handle

    def set(self, handle):
        self._events[handle].set()

    def reset(self, handle):
        self._events[handle].clear()

    def wait(self, handle, milliseconds):
        event = self._events.get(handle)
        return 0xFFFFFFFF if event is None else 0 if event.wait(milliseconds / 1000) else 0x102


def pretend_windows(monkeypatch):
    comtypes = ModuleType("comtypes")
    vars(comtypes).update(
        GUID=Guid,
        IUnknown=Interface("IUnknown", (), {}),
        COMMETHOD=lambda flags, _result, name, *parameters: (flags, name, parameters),
        helpstring=str,
        dispid=int,
        hresult=SimpleNamespace(),
    )
    monkeypatch.setitem(sys.modules, "comtypes", comtypes)
    monkeypatch.setattr(_ctypes, "COMError", ComError, raising=False)
    monkeypatch.setattr(ctypes, "HRESULT", ctypes.c_int32, raising=False)
    monkeypatch.setattr(ctypes, "c_ulong", ctypes.c_uint32)
    monkeypatch.setattr(ctypes.wintypes, "_FILETIME", FileTime)
    monkeypatch.setattr(declarations, "is_windows", lambda: True)
    events = Events()
    return events, lambda _name: Mock(WaitForSingleObject=Mock(side_effect=events.wait))
