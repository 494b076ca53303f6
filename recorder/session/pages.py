"""Rows straight from the pages of an SQLite file (sqlite.org/fileformat.html).

SQLite reaches rows through a tree, so one lost branch hides hundreds of sound pages from it.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress

_TABLE_LEAF = 13
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_FLOAT, _FIRST_BLOB = 7, 12


def leaf_rows(contents: bytes, page_bytes: int) -> Iterator[tuple[int, list[object]]]:
    """Yield the row ID and values of each row, of any table, that lies whole in one page."""
    for start in range(page_bytes, len(contents), page_bytes):
        page = contents[start : start + page_bytes]
        if page[0] == _TABLE_LEAF:
            count = min(int.from_bytes(page[3:5]), page_bytes // 2)
            for pointer in range(8, 8 + 2 * count, 2):
                with suppress(IndexError, KeyError, ValueError, struct.error):
                    yield _row(page, int.from_bytes(page[pointer : pointer + 2]))


def _row(page: bytes, at: int) -> tuple[int, list[object]]:
    size, at = _varint(page, at)
    row_id, start = _varint(page, at)
    header_size, at = _varint(page, start)
    values = []
    end = start + header_size
    while at < start + header_size:
        serial_type, at = _varint(page, at)
        value, end = _value(page, end, serial_type)
        values.append(value)
    if end != start + size or end > len(page):
        raise ValueError("the row is not whole")
    return row_id, values


def _value(page: bytes, at: int, serial_type: int) -> tuple[object, int]:
    if serial_type in _CONSTANTS:
        return _CONSTANTS[serial_type], at
    if serial_type == _FLOAT:
        return struct.unpack_from(">d", page, at)[0], at + 8
    if serial_type < _FIRST_BLOB:
        end = at + _INTEGER_BYTES[serial_type]
        return int.from_bytes(page[at:end], signed=True), end
    end = at + (serial_type - _FIRST_BLOB) // 2
    return page[at:end].decode() if serial_type % 2 else page[at:end], end


def _varint(page: bytes, start: int) -> tuple[int, int]:
    number = 0
    for at in range(start, start + 8):
        number = number << 7 | page[at] & 0x7F
        if page[at] < 0x80:
            return number, at + 1
    raise ValueError("no size or row ID in a session is this large")
