"""The `smglive` command."""

import io
import logging
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from app.commands import (
    agreement,
    analyze,
    doctor,
    evaluate,
    export,
    importing,
    info,
    live,
    replay,
    starter,
    stats,
    stress,
    study,
    train,
    withdraw,
)
from app.commands.common.hint_options import add_hint_options
from app.commands.common.output import warn
from recorder.errors import InputError
from recorder.live.system import missing_runtime

_TRAINING_LIBRARIES = ("torch", "onnx", "sklearn", "skl2onnx", "mlxtend")

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    live.live,
    replay.replay,
    analyze.analyze,
    info.info,
    export.export,
    withdraw.withdraw,
    train.train,
    evaluate.evaluate,
    agreement.agreement,
    stats.stats,
    doctor.doctor,
):
    cli.command()(command)
cli.command("import")(importing.import_)
cli.command("build-starter")(starter.build_starter)
cli.add_typer(stress.cli, name="stress")
cli.add_typer(study.cli, name="study")
add_hint_options(cli, live.live)


@cli.callback(invoke_without_command=True)
def start(
    context: typer.Context, show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Micro-gestures and a stress estimate from Kinect V2 skeletons. With no command, opens the window."""
    if show_version:
        print(f"smglive {version('smglive')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        live.start_by_default()


class _WarnOnce(logging.Handler):
    """A file may be read several times in one command."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self._said:
            self._said.add(text)
            warn(f"Warning: {text}")


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A Windows pipe can't encode every file name.
    handler = _WarnOnce()
    for package in ("recorder", "models", "app.study"):
        logging.getLogger(package).handlers = [handler]
    try:
        cli(arguments, prog_name="smglive")
    except (InputError, OSError, ImportError) as error:
        if cure := missing_runtime(error):
            warn(f"Error: {error}\n{cure}")
        elif not isinstance(error, ImportError):
            warn(f"Error: {error}")
        elif error.name in _TRAINING_LIBRARIES:
            warn(f'Error: this command needs {error.name}. Use `python bootstrap.py`, or `pip install ".[train]"`.')
        else:
            raise
        sys.exit(1)
