"""Recovering a session in memory from the files that a crash left beside it (sqlite.org/fileformat.html).

SQLite recovers a file only by writing to its folder, which reading never does, and which a zip does not allow.
"""

import struct

_LOG_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24
_LOG_MAGIC = {b"\x37\x7f\x06\x82": "<", b"\x37\x7f\x06\x83": ">"}  # With the byte order of its checksums.
_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
_JOURNAL_HEADER = struct.Struct(">8s5I")
_MASK = 2**32 - 1


def is_logged(header: bytes | bytearray) -> bool:
    """Tell from a file's first bytes whether it uses a write-ahead log. A finished session does not."""
    return header[18:20] == b"\2\2"


def is_stale(log: bytes, header: bytes | bytearray, file_bytes: int) -> bool:
    """Tell whether a log is left from an earlier copy of a session, which has since been finished or has grown."""
    page_bytes = int.from_bytes(header[16:18])
    starts = range(_LOG_HEADER_BYTES, len(log), _FRAME_HEADER_BYTES + page_bytes)
    page_counts = [int.from_bytes(log[at + 4 : at + 8]) for at in starts if log[at + 8 : at + 16] == log[16:24]]
    return not is_logged(header) or 0 < max(page_counts, default=0) * page_bytes < file_bytes


def apply_log(contents: bytearray, log: bytes) -> None:
    """Apply each whole transaction in a write-ahead log, up to the first that fails its checksum."""
    if len(log) < _LOG_HEADER_BYTES or not (order := _LOG_MAGIC.get(log[:4])):
        return
    page_bytes = int.from_bytes(log[8:12])
    if page_bytes != int.from_bytes(contents[16:18]) or page_bytes % 8 or is_stale(log, contents, len(contents)):
        return
    sums, pending = _log_sums(log[:24], (0, 0), order), {}
    size = _FRAME_HEADER_BYTES + page_bytes
    most_pages = (len(contents) + len(log)) // size * 2
    for start in range(_LOG_HEADER_BYTES, len(log) - size + 1, size):
        frame = log[start : start + size]
        number, page_count, salt, *stated = struct.unpack_from(">2I8s2I", frame)
        sums = _log_sums(frame[:8] + frame[_FRAME_HEADER_BYTES:], sums, order)
        if salt != log[16:24] or sums != tuple(stated) or page_count > most_pages:
            return
        pending[number] = frame[_FRAME_HEADER_BYTES:]
        if page_count:  # It ends a transaction.
            _put_pages(contents, pending, page_count, page_bytes)
            pending = {}


def roll_back(contents: bytearray, journal: bytes) -> None:
    """Put back the pages that an interrupted edit had begun to change."""
    start = 0
    while journal.startswith(_JOURNAL_MAGIC, start) and start + _JOURNAL_HEADER.size <= len(journal):
        _, count, nonce, page_count, sector_bytes, page_bytes = _JOURNAL_HEADER.unpack_from(journal, start)
        if page_bytes != int.from_bytes(contents[16:18]) or page_count * page_bytes > len(contents) or not sector_bytes:
            return
        first, size, pages = start + sector_bytes, page_bytes + 8, {}
        for at in range(first, min(first + count * size, len(journal) - size + 1), size):
            page, stated = journal[at + 4 : at + size - 4], int.from_bytes(journal[at + size - 4 : at + size])
            if (nonce + sum(page[page_bytes - 200 : 0 : -200])) & _MASK != stated:
                break
            pages[int.from_bytes(journal[at : at + 4])] = page
        _put_pages(contents, pages, page_count, page_bytes)
        end = first + count * size
        start = end + -end % sector_bytes


def _put_pages(contents: bytearray, pages: dict[int, bytes], page_count: int, page_bytes: int) -> None:
    size = page_count * page_bytes
    contents[size:] = bytes(max(size - len(contents), 0))
    for number, page in pages.items():
        if 1 <= number <= page_count:
            contents[(number - 1) * page_bytes : number * page_bytes] = page


def _log_sums(data: bytes, sums: tuple[int, int], order: str) -> tuple[int, int]:
    first, second = sums
    for a, b in struct.iter_unpack(f"{order}2I", data):
        first = (first + a + second) & _MASK
        second = (second + b + first) & _MASK
    return first, second
