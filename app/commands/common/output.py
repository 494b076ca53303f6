"""Printing: results go to standard output, and everything else to standard error."""

import json
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import typer
from rich import progress as bars
from rich.console import Console
from rich.table import Table

from recorder.files.hints import NO_HINTS, Hints

if TYPE_CHECKING:
    from app.tasks.batch import Batch, Outcome

_LOG_EVERY_S = 30.0  # Where no bar can be drawn.

# Markup is off because file names, labels and notes are the user's text.
results = Console(markup=False, highlight=False, emoji=False)
messages = Console(markup=False, highlight=False, emoji=False, stderr=True)


def say(text: str) -> None:
    messages.print(text, soft_wrap=True)


def warn(text: str) -> None:
    messages.print(text, style="bold yellow", soft_wrap=True)


@contextmanager
def progress_bar(hints: Hints = NO_HINTS) -> "Iterator[Batch]":
    """Yield a batch for one task, and show its steps and notes as they come."""
    from app.tasks.batch import AllFailedError, Batch, Note, Step  # `doctor` must start without their libraries.

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        *bars.Progress.get_default_columns()[1:],
        bars.TimeElapsedColumn(),
    )
    with bars.Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal) as bar:
        task = bar.add_task("Starting", total=None)
        logged_s = -math.inf

        def show(news: Step | Note) -> None:
            nonlocal logged_s
            if isinstance(news, Step):
                if news.time_left and not messages.is_terminal and time.monotonic() - logged_s > _LOG_EVERY_S:
                    logged_s = time.monotonic()
                    say(f"{news.activity}: {news.done / news.total:.0%}, {news.time_left}")
                bar.update(task, description=news.activity, completed=news.done, total=news.total)
            else:
                (warn if news.is_warning else say)(news.text)

        try:
            yield Batch(show, hints=hints)
        except AllFailedError as error:
            _exit_on(error.args)


def print_outcome(outcome: "Outcome", print_in_words: Callable[[dict[str, Any]], None], *, as_json: bool) -> None:
    (print_json if as_json else print_in_words)(outcome.result)
    _exit_on(outcome.failures)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(title: str, columns: Sequence[str], rows: Iterable[Iterable[object]], *, compact: bool = False) -> None:
    results.print(title, style="bold", soft_wrap=True)
    table = Table(box=None, show_header=any(columns), padding=(0, 0 if compact else 1, 0, 1))
    for index, column in enumerate(columns):
        table.add_column(column, justify="right" if index and column else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    results.print(table)
    results.print()


def print_confusion(title: str, counts: dict[str, dict[str, int]], labels: Sequence[str]) -> None:
    rows = [
        (f"{number} {label}", *(counts.get(label, {}).get(other, ".") for other in labels))
        for number, label in enumerate(labels, 1)
    ]
    print_table(title, ("", *map(str, range(1, len(labels) + 1))), rows, compact=True)


def _exit_on(failures: Sequence[str]) -> None:
    for failure in failures:
        warn(f"Error: {failure}")
    if failures:
        raise typer.Exit(1)


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else str(value)
