"""Compiling at install, so that the first start is as quick as any other."""

import numpy as np

from models.pipeline import warm_up
from models.pose.image import Crop, Image
from models.recognition.model import STARTERS, load_model


def prepare() -> None:
    for folder in STARTERS.values():
        warm_up(load_model(folder))
    Image.from_rgb(np.zeros((2, 2, 3), np.uint8)).cut(Crop(1 + 1j, -2j), 2)


if __name__ == "__main__":
    prepare()
