"""To and from Arrow's arrays. Its own conversions load pandas wherever that is installed, which takes 0.3 s."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Texts = Any  # An Arrow array of strings.


def texts_of(data: bytes | bytearray, offsets: NDArray[np.int32]) -> Texts:
    """`offsets` are where each starts in `data`, and where the last ends."""
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def one_text(text: str) -> Texts:
    data = text.encode()
    return texts_of(data, np.array([0, len(data)], np.int32))


def taken(texts: Texts, indexes: NDArray[np.integer[Any]]) -> Texts:
    kind = pa.from_numpy_dtype(indexes.dtype)
    return texts.take(pa.Array.from_buffers(kind, len(indexes), [None, pa.py_buffer(indexes)]))


def only(texts: Texts, is_kept: NDArray[np.bool_]) -> Texts:
    return texts if is_kept.all() else taken(texts, np.flatnonzero(is_kept))


def to_numpy(values: Any) -> NDArray[Any]:
    """Numbers or booleans, none of which is null. The result can't be written to."""
    if values.type == pa.bool_():
        return to_numpy(values.cast(pa.uint8())).view(bool)
    kind = np.dtype(str(values.type))
    return np.frombuffer(values.buffers()[1] or b"", kind, len(values), values.offset * kind.itemsize)
