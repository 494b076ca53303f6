"""Compiling at install, so that the first start is as quick as any other."""

from models.pipeline import warm_up
from models.recognition.model import load_model


def prepare() -> None:
    warm_up(load_model())


if __name__ == "__main__":
    prepare()
