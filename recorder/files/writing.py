"""Writing results so that nothing is lost, half-written or run as a formula."""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from recorder.errors import InputError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def refuse_existing(paths: Iterable[Path], *, force: bool) -> None:
    for path in paths:
        if path.exists() and not force:
            raise InputError(f"{path} already exists. Choose another destination, or replace it with --force.")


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
    with whole_file(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        if columns:
            writer.writerow(map(_inert, columns))
        writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
