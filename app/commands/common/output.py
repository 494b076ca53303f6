"""Results go to standard output, and everything else to standard error."""

import json
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table

# Markup is off because file names, labels and notes are the user's text.
results = Console(markup=False, highlight=False, emoji=False)
messages = Console(markup=False, highlight=False, emoji=False, stderr=True)


def say(text: str) -> None:
    messages.print(text, soft_wrap=True)


def warn(text: str) -> None:
    messages.print(text, style="bold yellow", soft_wrap=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]], *, compact: bool = False) -> None:
    results.print(title, style="bold", soft_wrap=True)
    table = Table(box=None, show_header=any(columns), padding=(0, 0 if compact else 1, 0, 1))
    for index, column in enumerate(columns):
        table.add_column(column, justify="right" if index and column else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    results.print(table)
    results.print()


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else str(value)
