"""Imported by a fork server, so that each process forked from it is spared the second that smglive takes to start."""

import app.commands.common.terminal  # noqa: F401
from models.pipeline import warm_up
from models.recognition.model import load_model

warm_up(load_model())
