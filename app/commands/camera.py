"""`smglive camera`"""

from pathlib import Path
from typing import Annotated

import typer

from app.commands.common.output import progress_bar, say

cli = typer.Typer(help="Set smglive up for cameras and videos.", no_args_is_help=True, rich_markup_mode=None)


@cli.command()
def install(
    wheel: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="Stay offline, and use this copy of MediaPipe 0.10.21's wheel."),
    ] = None,
) -> None:
    """Get the models that find people in a picture.

    They are Google's, and pip downloads them once, in a file of 36 MB.
    """
    from app.tasks.camera_install import install_pose_models
    from models.pose.model_files import are_installed, models_folder

    if not wheel and are_installed(models_folder()):
        say(f"The pose models are already installed, in {models_folder()}.")
        return
    with progress_bar() as batch:
        folder = install_pose_models(batch, wheel)
    say(f"Installed the pose models in {folder}.")
