"""Time stamps as other recorders write them: numbers in any unit, or times of day."""

import re
from datetime import date

import numpy as np

from recorder.files.loose_rows import Rows, Top, column_of
from recorder.files.tables import number_or_missing
from recorder.tracking.timing import Stamps

_DAY = r"(?:(\d{4})[-/._]?(\d\d)[-/._]?(\d\d)[-T _]*|[\d/.-]{6,10}[T _]+)"
_ZONE = r"(?:[AP]M|Z|[-+]\d\d:?\d\d)"
_CLOCK = re.compile(rf"{_DAY}?(\d\d?)[-:._](\d\d?)[-:._](\d\d?)(?:([-:._ ])(\d+))? ?{_ZONE}?", re.IGNORECASE)
_MINUTES = re.compile(r"(\d\d?):(\d\d(?:\.\d+)?)")  # What a spreadsheet leaves of a time of day.
_DIGITS_OF_A_DATE = re.compile(r"((?:19|20)\d{6})[T_]?(\d\d)(\d\d)(\d\d)[._]?(\d{3})?")
_HOUR_S = 3600
_SKIPS = (40_000, 4_040_000)


class StampReader:
    """A reader of one column of time stamps, which gives numbers as they are and times of day as seconds."""

    def __init__(self, top: Top, column: int) -> None:
        self._file = top.file
        self._column = column
        self._last = -np.inf
        self._shift = 0.0

    def __call__(self, rows: Rows) -> Stamps:
        stamps = []
        for (line, _), cell in zip(rows, column_of(rows, self._column), strict=True):
            if (stamp := stamp_of(cell)) is None:
                raise self._file.error(line, f"value {self._column + 1} should be a time, not {cell[:40]!r}")
            if stamp < self._last and number_or_missing(cell) is None:
                # A clock goes round at midnight, at one o'clock, or each hour if it shows only minutes.
                turns_s = (hours * _HOUR_S for hours in (1, 12, 24))
                self._shift += next((turn_s for turn_s in turns_s if 0 < stamp + turn_s - self._last < 60), 0)
            elif _SKIPS[0] < stamp - self._last < 2 * _SKIPS[1]:
                self._shift -= _skipped(self._last, stamp)
            self._last = stamp if np.isfinite(stamp) else self._last
            stamps.append(stamp + self._shift if np.isfinite(stamp) else np.nan)
        return np.array(stamps)


def _skipped(last: float, stamp: float) -> int:
    """Return the numbers that a clock written as 142059999 has passed over, at a new minute or hour."""
    is_new_minute = 59_800 < last % 100_000 < 60_000 and stamp % 100_000 < 200
    return next((skip for skip in _SKIPS if is_new_minute and 0 < stamp - last - skip < 400), 0)


def stamp_of(cell: str) -> float | None:
    """Return a cell's time stamp: NaN where it is missing, and None for text that is no time."""
    if digits := _DIGITS_OF_A_DATE.fullmatch(cell):
        cell = "{} {}:{}:{}.{}".format(*digits.groups("0"))
    elif (number := number_or_missing(cell)) is not None:
        return number
    if minutes := _MINUTES.fullmatch(cell):
        return 60 * int(minutes[1]) + float(minutes[2])
    if not (clock := _CLOCK.fullmatch(cell)):
        return None
    *day, hour, minute, second, mark, fraction = clock.groups("0")
    try:
        days = date(*map(int, day)).toordinal() - date(2000, 1, 1).toordinal() if clock[1] else 0
    except ValueError:
        return None
    # After anything but a point, milliseconds are a whole number that may lack its leading zeros.
    fraction_s = float(f"0.{fraction if mark == '.' else fraction.zfill(3)}")
    return (24 * days + int(hour)) * _HOUR_S + 60 * int(minute) + int(second) + fraction_s
