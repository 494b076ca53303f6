"""Options that reach a command as one value, such as --fps, --length-unit and --axes."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

Command = Callable[..., None]


def option_group(name: str, build: Callable[..., object]) -> Callable[[Command], Command]:
    """Return a decorator that gives a command the options of `build`, and passes on its result as `name`."""
    options = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            value = build(**{option: arguments.pop(option) for option in options})
            command(**arguments, **{name: value})

        own = [one for one in inspect.signature(command).parameters.values() if one.name != name]
        parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in (*own, *options.values())]
        # typer reads a command's options from both of these.
        run.__dict__["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {one.name: one.annotation for one in parameters}
        return run

    return decorate
