"""--fps, --length-unit and --axes, which every command that reads recordings takes."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from app.commands.common.options import RecordingPath, RecordingPaths
from recorder.files.hints import UNITS_PER_METRE, Hints, hinted

_FPS = "The frame rate of skeleton files that have no times."
_UNIT = "The unit of skeleton files, where the torso's length doesn't tell it."
_AXES = "The axes of skeleton files that point to a facing person's right, up and away, such as -x,z,y."
_OPTIONS = {
    "fps": Annotated[float | None, typer.Option(metavar="N", help=_FPS)],
    "length_unit": Annotated[str | None, typer.Option(metavar="|".join(UNITS_PER_METRE), help=_UNIT)],
    "axes": Annotated[str | None, typer.Option(metavar="X,Y,Z", help=_AXES)],
}


def add_hint_options(cli: typer.Typer, *others: Callable[..., Any]) -> None:
    """To each command whose arguments are recordings, and to the `others`."""
    for command in cli.registered_commands:
        if run := command.callback:
            kinds = [parameter.annotation for parameter in inspect.signature(run, eval_str=True).parameters.values()]
            if run in others or RecordingPath in kinds or RecordingPaths in kinds:
                command.callback = _taking_hints(run)
    for group in cli.registered_groups:
        if group.typer_instance:
            add_hint_options(group.typer_instance, *others)


def _taking_hints(command: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(command)
    def run(**arguments: Any) -> Any:
        with hinted(Hints(**{name: arguments.pop(name) for name in _OPTIONS})):
            return command(**arguments)

    signature = inspect.signature(command, eval_str=True)
    keyword = inspect.Parameter.KEYWORD_ONLY
    added = [inspect.Parameter(name, keyword, default=None, annotation=kind) for name, kind in _OPTIONS.items()]
    signature = signature.replace(parameters=[*signature.parameters.values(), *added])
    # typer reads a command's options from both of these.
    run.__dict__["__signature__"] = signature
    run.__annotations__ = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    return run
