"""Cutting a long table into cells, with no Python object kept for any. Arrow is slow to load, so import this late."""

import csv
import io
from array import array
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice

import numpy as np
import pyarrow.compute as pc

from recorder.files import limits
from recorder.files.arrow_arrays import Texts, one_text, only, texts_of, to_numpy
from recorder.files.columns import Columns
from recorder.files.paths import File
from recorder.files.tables import SEPARATORS, cells_alone, records

_BLOCK_ROWS = 2**13
_CELL_END, _ROW_END = "\x1f", "\x1e"  # They stand in for separators and line ends, which a quoted cell may hold.
_BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001))))


def split_table(file: File, separator: str, first_line: int = 1, *, is_quoted: bool = True) -> Columns:
    """Where cells are not `is_quoted`, a quotation mark never carries one over to the next line."""
    blocks = partial(_blocks, file, first_line)
    if not any('"' in block for block in blocks()):
        return _columns(file, (block[:-1] for block in blocks()), "\n", separator, first_line)
    rows = _quoted_rows(file, blocks, separator, first_line) if is_quoted else _rows_alone(blocks(), separator)
    return _columns(file, map(_ROW_END.join, rows), _ROW_END, _CELL_END, first_line)


def _blocks(file: File, first_line: int) -> Iterator[str]:
    above = first_line - 1
    for block in file.blocks_of_lines(limits.MAX_TABLE_BYTES):
        *skipped, below = block.split("\n", above)
        above -= len(skipped)
        if below:
            yield below.replace(_CELL_END, " ").replace(_ROW_END, " ")


def _quoted_rows(
    file: File, blocks: Callable[[], Iterator[str]], separator: str, first_line: int
) -> Iterator[list[str]]:
    def lines() -> Iterator[str]:
        return chain.from_iterable(map(io.StringIO, blocks()))

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    done = 0
    try:
        while rows := list(map(_CELL_END.join, islice(reader, _BLOCK_ROWS))):
            yield rows
            done = reader.line_num
    except csv.Error:
        list(records(file, islice(lines(), done, None), separator, first_line + done))  # It names the line.
        raise


def _rows_alone(blocks: Iterator[str], separator: str) -> Iterator[list[str]]:
    for block in blocks:
        yield [_CELL_END.join(cells_alone(line, separator)) for line in block[:-1].split("\n")]


def _columns(file: File, blocks: Iterator[str], row_end: str, separator: str, first_line: int) -> Columns:
    """They grow in place, since joining them at the end would take twice the memory."""
    lines, widths, offsets, data = array("i"), array("i"), array("i", [0, 0]), bytearray()
    line = first_line
    for block in blocks:
        rows = pc.split_pattern(one_text(block), row_end).flatten()
        heights = to_numpy(pc.count_substring(rows, "\n")) + 1
        is_filled = to_numpy(pc.binary_length(pc.utf8_ltrim(rows, SEPARATORS + _BLANKS))) > 0
        lines.frombytes((line + np.cumsum(heights, dtype=np.int32) - heights)[is_filled].tobytes())
        line += int(heights.sum())
        file.limit_empty_rows(line - 1, line - first_line - 2 * len(lines))
        if is_filled.any():
            split = _split(only(rows, is_filled), separator)
            widths.frombytes(np.diff(to_numpy(split.offsets)).tobytes())
            cells = pc.utf8_trim_whitespace(split.flatten())
            ends = np.cumsum(to_numpy(pc.binary_length(cells)), dtype=np.int32)
            offsets.frombytes((ends + len(data)).tobytes())
            data += memoryview(cells.buffers()[2])[: ends[-1]]
    firsts = np.cumsum(widths, dtype=np.int32) - widths + 1
    return Columns(file, np.asarray(lines), np.asarray(widths), firsts, texts_of(data, np.asarray(offsets)))


def _split(rows: Texts, separator: str) -> Texts:
    """A list for each, up to its last cell that holds anything."""
    rows = pc.utf8_rtrim(rows, separator + _BLANKS)
    if separator == " ":
        return pc.ascii_split_whitespace(pc.ascii_ltrim_whitespace(rows))
    return pc.split_pattern(rows, separator)
