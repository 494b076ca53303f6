"""The entry point of `smglive` and `python -m app`, which also works where compiled libraries can't be loaded."""

import sys

import typer

from app.commands.doctor import doctor
from recorder.live.system import missing_runtime


def main() -> None:
    try:
        from app import cli
    except (ImportError, OSError) as error:
        if not (cure := missing_runtime(error)):
            raise
        if sys.argv[1:2] != ["doctor"]:
            sys.exit(f"Error: {error}\n{cure}")
        del sys.argv[1]
        typer.run(doctor)
    else:
        cli.main()


if __name__ == "__main__":
    main()
