"""Videos of coloured figures, and stand-in networks that find the figures in the decoded pictures."""

import numpy as np

from models.pose.image import Crop
from tests.models.pose.stand_ins import BLUE, HEIGHT, RED, WIDTH, Figure, FigureNetworks
from tests.videos import write_video


def write_figures(path, places=(100,), times_s=None, **options):
    """Write a video of a red figure, and perhaps a blue one, who sway about these places."""

    def scene(number):
        pixels = np.full((HEIGHT, WIDTH, 3), 150, np.uint8)
        for x, colour in zip(places, (RED, BLUE), strict=False):
            left = x - 25 + round(12 * np.sin(number / 9))
            pixels[40:200, left : left + 50] = colour
        return pixels

    path.parent.mkdir(parents=True, exist_ok=True)
    times_s = np.arange(150) / 30 if times_s is None else times_s
    options.setdefault("options", {"preset": "ultrafast", "g": "25", "bf": "2"})
    return write_video(path, times_s, size=(WIDTH, HEIGHT), scene=scene, **options)


class SeeingNetworks(FigureNetworks):
    on_look = staticmethod(lambda: None)

    def detect(self, image, area):
        return super().detect(self._seen(image), area)

    def body(self, image, crop):
        return super().body(self._seen(image), crop)

    def _seen(self, image):
        self.on_look()
        line = 255 * image.cut(Crop(image.centre, -1j * WIDTH), WIDTH // 4)[:, 35].T
        places = {colour: np.flatnonzero(abs(line - colour).max(axis=1) < 40) for colour in (RED, BLUE)}
        self._figures[id(image)] = [Figure(4 * xs.mean(), colour) for colour, xs in places.items() if len(xs)]
        return image
