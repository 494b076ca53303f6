"""Writing results so that nothing is lost, half-written or run as a formula."""

import csv
import os
import re
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

from recorder.errors import InputError

Block = TypeVar("Block")

_BLOCKS_AHEAD = 2
# Spreadsheets skip blanks to find a formula. Apostrophes count as blanks here, so that the guard can be undone.
_FORMULA = re.compile(r"[\s\x00-\x1f\ufeff']*[-=+@\uff0d\uff1d\uff0b\uff20]|[ ']*[\t\r]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def refuse_existing(paths: Iterable[Path], *, force: bool) -> None:
    for path in paths:
        if path.exists() and not force:
            raise InputError(f"{path} already exists. Choose another destination, or replace it with --force.")


def require_writable(folder: Path) -> None:
    """Find out now, and not after long work. The folder need not exist yet."""
    tempfile.TemporaryFile(dir=next(one for one in (folder, *folder.absolute().parents) if one.exists())).close()


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Give a scratch path that takes the place of `path` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_csv(path: Path, columns: Sequence[str] | None, rows: Iterable[Sequence[object]]) -> None:
    """Write a table for a spreadsheet. None is an empty cell; pass numbers as numbers."""
    with whole_file(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        if columns:
            writer.writerow(map(guarded, columns))
        writer.writerows(map(guarded, row) for row in rows)


def write_blocks(file: BinaryIO, text_of: Callable[[Block], bytes], blocks: Iterable[Block]) -> None:
    """Each block's text is made on another thread, while this one fetches the next block and writes the last."""
    with ThreadPoolExecutor(1) as thread:
        texts: deque[Future[bytes]] = deque()
        for block in blocks:
            texts.append(thread.submit(text_of, block))
            if len(texts) > _BLOCKS_AHEAD:
                file.write(texts.popleft().result())
        file.writelines(text.result() for text in texts)


def unguarded(cell: str) -> str:
    """The text that `write_csv` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def xml_text(text: str) -> str:
    """With a space for each character that XML can't hold."""
    return _NOT_IN_XML.sub(" ", text)


def guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
