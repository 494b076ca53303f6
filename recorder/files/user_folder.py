"""Smglive's own folder on this computer."""

from pathlib import Path

from platformdirs import user_data_path


def user_folder() -> Path:
    """Return the folder for settings, taught models, and sessions or corrections that have no other place."""
    return user_data_path("smglive", appauthor=False)
