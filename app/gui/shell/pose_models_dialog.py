"""Offering to download the pose models."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtWidgets import QWidget

from app.gui.common.jobs import Jobs
from app.gui.common.widgets import confirm
from app.tasks.camera_install import install_pose_models

_OFFER = (
    "To find people in a video or before a camera, smglive needs Google's pose models. They are downloaded once, from "
    "PyPI, in a file of 36 MB. No picture leaves this computer. Without the internet, run: "
    "smglive camera install --from FILE"
)


def offer_pose_models(parent: QWidget, jobs: Jobs, then: Callable[[], object]) -> None:
    """Ask whether to download the models, and call `then` once they are installed. Only a yes goes online."""
    if confirm(parent, _OFFER, "Download"):
        jobs.start("Getting the pose models", partial(install_pose_models, jobs.cancellable_batch()), lambda _: then())
