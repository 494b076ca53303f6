"""Compiling at install, so that the first start is as quick as any other."""

import compileall
from pathlib import Path

from models.pipeline import warm_up
from models.recognition.model import load_model

_PACKAGES = ("app", "models", "recorder", "decoder")


def prepare() -> None:
    for package in _PACKAGES:
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=2)
    warm_up(load_model())


if __name__ == "__main__":
    prepare()
