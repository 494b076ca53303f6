"""The folder for a trained model."""

from pathlib import Path

from models.recognition.model_files import CARD_FILE, NETWORK_FILE
from recorder.files.writing import refuse_existing, require_writable


def claim_model_folder(out: Path, *, force: bool) -> None:
    """Find out now, and not after the training, that the model can be saved."""
    refuse_existing([out / NETWORK_FILE, out / CARD_FILE], force=force)
    require_writable(out)
