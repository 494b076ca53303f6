"""Compiling at install, so that the first start is as quick as any other."""

from models.pipeline import warm_up
from models.recognition.model import STARTERS, load_model


def prepare() -> None:
    for folder in STARTERS.values():
        warm_up(load_model(folder))


if __name__ == "__main__":
    prepare()
