"""Fine-tuning a model beside the running window."""

import shutil
import tempfile
from datetime import datetime
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from app.tasks.batch import Batch, Outcome, Progress
from app.teaching.child_process import ChildProcess
from models.recognition.model import load_model

_NO_EXTRA = (
    "Training needs PyTorch, which is not installed. Close smglive and, in its folder, run: "
    'python -m pip install ".[train]". Recording and checking work without it.'
)


def missing_extra() -> str:
    """Return advice on installing what training needs, or an empty text if it is installed."""
    return "" if all(map(find_spec, ("torch", "onnx"))) else _NO_EXTRA


class Training:
    """A run of `smglive train PATHS --from BASE --add-classes`, into a new folder inside `models_folder`."""

    def __init__(self, paths: list[Path], base: Path, models_folder: Path, epochs: int | None = None) -> None:
        models_folder.mkdir(parents=True, exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(prefix=f"taught_{datetime.now():%Y-%m-%d_%H%M}_", dir=models_folder))
        self.child = ChildProcess(partial(_train, paths, base, self.folder, epochs))

    def discard(self) -> None:
        """Stop, if it is still running, and leave no model behind."""
        self.child.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


def _train(paths: list[Path], base: Path, out: Path, epochs: int | None, progress: Progress) -> Outcome:
    from app.tasks.training.train import train_gesture_model  # Only the child loads torch.

    return train_gesture_model(Batch(progress), paths, out, base=load_model(base), add_classes=True, epochs=epochs)
