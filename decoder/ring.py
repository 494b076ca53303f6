"""The newest values of an endless series, in constant memory."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Ring:
    """A ring buffer, indexed by place in the series. The caller reads no further back than `length`."""

    def __init__(self, length: int, dtype: DTypeLike) -> None:
        self.values: NDArray[Any] = np.zeros(length, dtype)

    def put(self, start: int, values: NDArray[Any]) -> None:
        self.values[np.arange(start, start + len(values)) % len(self.values)] = values

    def at(self, places: NDArray[np.int64]) -> NDArray[Any]:
        return self.values.take(places % len(self.values), axis=0)

    def between(self, start: int, stop: int) -> NDArray[Any]:
        """Return a copy of the values between two places."""
        return self.at(np.arange(start, stop))
