"""What the commands that train a model share."""

from __future__ import annotations

import signal
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress, TimeElapsedColumn

from app.commands.common.output import messages, say
from recorder.files.writing import refuse_existing

if TYPE_CHECKING:
    from models.recognition.model import Model, ModelCard
    from models.training.fitting import Recipe
    from models.training.trainer import TrainingData

OutFolder = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder for the model.")]
Epochs = Annotated[
    int | None, typer.Option(min=1, help="Passes over the training data.", show_default="as docs/training.md says")
]
Device = Annotated[str, typer.Option(help="A torch device, such as cuda.")]


def claim_model_folder(out: Path, *, force: bool) -> None:
    """Find out now, and not after the training, that the model can be saved."""
    from models.recognition.runtime import CARD_FILE, NETWORK_FILE

    refuse_existing([out / NETWORK_FILE, out / CARD_FILE], force=force)
    tempfile.TemporaryFile(dir=next(folder for folder in (out, *out.absolute().parents) if folder.exists())).close()


def train_with_progress(data: TrainingData, recipe: Recipe, out: Path, base: Model | None = None) -> ModelCard:
    from models.training.trainer import train_model

    with Progress(*Progress.get_default_columns(), TimeElapsedColumn(), console=messages) as progress:
        task = progress.add_task("Training")

        def report(done: int, total: int, best_f1: float | None) -> None:
            description = "Training" if best_f1 is None else f"Training, best validation F1 {best_f1:.3f}"
            if not messages.is_terminal and (done == 1 or description != progress.tasks[0].description):
                say(f"{description}: step {done} of {total}")
            if done == total:
                signal.signal(signal.SIGINT, signal.SIG_IGN)  # Only tuning and saving are left, and must not be lost.
            progress.update(task, completed=done, total=total, description=description)

        on_ctrl_c = signal.getsignal(signal.SIGINT)
        try:
            card = train_model(data, recipe, out, report, base)
        finally:
            signal.signal(signal.SIGINT, on_ctrl_c)
    if card.recipe["interrupted"]:
        say("Training was interrupted. The best model so far is saved.")
    return card
