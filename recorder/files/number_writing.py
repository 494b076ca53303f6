"""Single-precision numbers as lines of text. Arrow and NumPy take many times as long over each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from decoder.kernel import kernel

Bytes = NDArray[np.uint8]

# Fewer digits show as zeros at the end of six, and nine tell any two numbers apart.
_FEWEST_DIGITS, _ALL_DIGITS = 6, 9
_SMALLEST_PLAIN = -4  # A smaller power of ten is written as an exponent.
_WIDEST_CELL = len("-0.000123456789,")
_ONE = 64  # Its place among the powers.
_POWERS = np.array([float(f"1e{exponent}") for exponent in range(-_ONE, _ONE)])
_ZERO, _POINT, _MINUS, _PLUS, _EXPONENT, _LINE_END = b"0.-+e\n"
_TRIPLES = np.frombuffer(b"".join(b"%03d" % triple for triple in range(1000)), np.uint8).reshape(-1, 3)
_THOUSAND = np.uint32(1000)


@dataclass(frozen=True)
class NumberStyle:
    """Numbers are written as by %g, and read back exactly."""

    separator: str = ","
    missing: str = ""  # For whatever is not finite.
    has_all_digits: bool = False  # Nine significant ones, or else the fewest that will do.
    pointed_columns: Sequence[int] = ()  # In which a whole number ends in ".0".

    def text_of(self, values: NDArray[np.float32]) -> bytes:
        """A line for each of `values[row, column]`'s rows."""
        values = np.ascontiguousarray(values, np.float32)
        digits, powers = _rounded(values.ravel(), _ALL_DIGITS if self.has_all_digits else _FEWEST_DIGITS)
        is_pointed = np.isin(range(values.shape[1]), self.pointed_columns)
        missing = np.frombuffer(self.missing.encode(), np.uint8)
        text = np.empty(values.size * max(_WIDEST_CELL, len(missing) + 1), np.uint8)
        return text[: _write(text, values, digits, powers, is_pointed, ord(self.separator), missing)].tobytes()

    def lines_of(self, values: NDArray[np.float32]) -> list[bytes]:
        """Without their ends."""
        return self.text_of(values).split(b"\n")[:-1]


@kernel
def _rounded(values: NDArray[np.float32], fewest: int) -> tuple[NDArray[np.uint32], NDArray[np.int8]]:
    """Each one's nine digits as a whole number, and the first digit's power of ten."""
    all_digits, powers = np.zeros(len(values), np.uint32), np.zeros(len(values), np.int8)
    for index, value in enumerate(values):
        size = abs(value)
        if not 0 < size < np.inf:
            continue
        one = _ONE - int(size < 1) - int(size < 0.1)
        while size < _POWERS[np.uint64(one)]:
            one -= 1
        while size >= _POWERS[np.uint64(one + 1)]:
            one += 1
        digits = 0.0
        for count in range(fewest, _ALL_DIGITS + 1):
            scale = _POWERS[np.uint64(2 * _ONE + count - 1 - one)]
            digits = np.rint(size * scale)  # From 0.0001 up, the product is exact.
            if count == _ALL_DIGITS or np.float32(digits / scale) == size:
                digits *= _POWERS[np.uint64(_ONE + _ALL_DIGITS - count)]
                break
        has_carried = digits == 10**_ALL_DIGITS
        all_digits[index] = 10 ** (_ALL_DIGITS - 1) if has_carried else digits
        powers[index] = one - _ONE + has_carried
    return all_digits, powers


@kernel
def _write(
    text: Bytes,
    values: NDArray[np.float32],
    all_digits: NDArray[np.uint32],
    powers: NDArray[np.int8],
    is_pointed: NDArray[np.bool_],
    separator: int,
    missing: Bytes,
) -> int:
    """Returns how much of `text` it has filled."""

    def put(place: int, letter: int) -> None:
        text[np.uint64(place)] = letter  # An unsigned index spares the check for a negative one.

    at = index = 0
    for row in values:
        for column, value in enumerate(row):
            digits, power = all_digits[np.uint64(index)], powers[np.uint64(index)]
            index += 1
            if np.isfinite(value):
                put(at, _MINUS)
                at += np.signbit(value)
                exponent = 0 if _SMALLEST_PLAIN <= power < _ALL_DIGITS else power
                power -= exponent
                for place in range(1 - _SMALLEST_PLAIN):
                    put(at + place, _ZERO)
                point = at + 1 + max(power, 0)
                end = point
                if digits:
                    first = at + 1 - min(power, 0)
                    for place in (6, 3, 0):
                        digits, triple = digits // _THOUSAND, digits % _THOUSAND
                        for digit in range(3):
                            put(first + place + digit, _TRIPLES[triple, digit])
                    if power >= 0:
                        for place in range(at, point):  # Those before the point make room for it.
                            put(place, text[np.uint64(place + 1)])
                    end = first + _ALL_DIGITS - 1
                put(point, _POINT)
                while text[np.uint64(end)] == _ZERO:
                    end -= 1
                if end == point and is_pointed[column] and not exponent:
                    end += 1
                    put(end, _ZERO)
                at = end + (end > point)
                if exponent:
                    put(at, _EXPONENT)
                    put(at + 1, _MINUS if exponent < 0 else _PLUS)
                    put(at + 2, _TRIPLES[abs(exponent), 1])
                    put(at + 3, _TRIPLES[abs(exponent), 2])
                    at += 4
            else:
                for place in range(len(missing)):
                    put(at + place, missing[place])
                at += len(missing)
            put(at, separator)
            at += 1
        put(at - 1, _LINE_END)
    return at
