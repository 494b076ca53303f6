"""Stand-ins for the pose models: coloured figures with networks that know them, and a tiny TensorFlow Lite file."""

from collections import Counter
from dataclasses import dataclass

import flatbuffers
import numpy as np
import tflite

from models.pose.image import Crop, Image
from models.pose.networks import BodyEstimate, PersonDetection
from recorder.data.landmarks import BodyLandmark as Point

WIDTH, HEIGHT, BODY_SIZE, NECK_Y = 400, 300, 300, 80
RED, BLUE, GREEN = (200, 40, 40), (40, 40, 200), (40, 200, 40)


@dataclass
class Figure:
    """Somebody 50 pixels wide, whose neck is at `x`. Later figures stand in front of earlier ones."""

    x: float
    colour: tuple = RED
    score: float = 0.95  # The detector's.
    right_palm: complex = -130 + 0j  # From the neck. The left is held far out, too.

    def body(self):
        points = np.full(len(Point), -25j)
        points[[Point.LEFT_SHOULDER, Point.RIGHT_SHOULDER]] = 20, -20
        for side, palm in enumerate((130, self.right_palm)):
            points[Point.LEFT_WRIST + side] = palm + 10j
            points[[Point.LEFT_PINKY + side, Point.LEFT_INDEX + side]] = palm
        points += complex(self.x, NECK_Y)
        crop = Crop(complex(self.x, NECK_Y + 70), -1j * BODY_SIZE)
        return BodyEstimate(
            np.column_stack([points.real, points.imag, np.zeros(len(Point))]), np.ones(len(Point)), crop
        )


class FigureNetworks:
    """Like the real ones, they miss a hidden figure, and a crop of one gives whoever stands in front."""

    def __init__(self):
        self.calls = Counter()
        self._figures = {}

    def picture(self, figures, light=1.0):
        pixels = np.full((HEIGHT, WIDTH, 3), 150.0)
        for figure in figures:
            pixels[40:200, max(round(figure.x) - 25, 0) : max(round(figure.x) + 25, 0)] = figure.colour
        image = Image.from_rgb((pixels * light).astype(np.uint8))
        self._figures[id(image)] = [
            one
            for index, one in enumerate(figures)
            if 0 <= one.x < WIDTH and all(abs(one.x - other.x) > 40 for other in figures[index + 1 :])
        ]
        return image

    def detect(self, image, _area):
        self.calls["detect"] += 1
        return [PersonDetection(one.score, one.body().head, one.body().crop) for one in self._figures[id(image)]]

    def body(self, image, crop):
        self.calls["body"] += 1
        near = [one for one in self._figures[id(image)] if abs(one.x - crop.centre.real) < 70]
        return min(near, key=lambda one: abs(one.x - crop.centre.real)).body() if near else None

    def hand_crop(self, _image, rough):
        return rough

    def hand(self, image, crop):
        """Return a straight line of landmarks up from the nearest wrist."""
        self.calls["hand"] += 1
        wrists = np.array([one.body().landmarks[Point.RIGHT_WRIST] for one in self._figures[id(image)]])
        return wrists[abs(wrists @ (1, 1j, 0) - crop.centre).argmin()] - np.arange(21)[:, None] * (0, 1, 0)


def one_convolution(kernel, bias, size, stride):
    """Return a TensorFlow Lite network: a padded convolution in half precision, clipped to 0 to 6, named `out`."""
    builder = flatbuffers.Builder()

    def table(kind, **fields):
        getattr(tflite, f"{kind}Start")(builder)
        for name, value in fields.items():
            getattr(tflite, f"{kind}Add{name}")(builder, value)
        return builder.EndObject()

    def tables(*offsets):
        builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()

    def numbers(*values):
        return builder.CreateNumpyVector(np.array(values, np.int32))

    def tensor(name, shape, **fields):
        return table("Tensor", Name=builder.CreateString(name), Shape=numbers(*shape), **fields)

    tensors = tables(
        tensor("in", (1, size, size, kernel.shape[3])),
        tensor("half", kernel.shape, Buffer=0, Type=tflite.TensorType.FLOAT16),
        tensor("kernel", kernel.shape),
        tensor("bias", [len(bias)], Buffer=1),
        tensor("out", (1, size // stride, size // stride, len(kernel))),
    )
    clip = tflite.ActivationFunctionType.RELU6
    options = table("Conv2DOptions", StrideW=stride, StrideH=stride, FusedActivationFunction=clip)
    operators = tables(
        table("Operator", OpcodeIndex=0, Inputs=numbers(1), Outputs=numbers(2)),
        table("Operator", OpcodeIndex=1, Inputs=numbers(0, 2, 3), Outputs=numbers(4), BuiltinOptions=options),
    )
    graph = table("SubGraph", Tensors=tensors, Operators=operators, Inputs=numbers(0))
    kinds = (tflite.BuiltinOperator.DEQUANTIZE, tflite.BuiltinOperator.CONV_2D)
    codes = tables(*(table("OperatorCode", DeprecatedBuiltinCode=kind, BuiltinCode=kind) for kind in kinds))
    weights = (kernel.astype("<f2").tobytes(), np.array(bias, "<f4").tobytes())
    buffers = tables(*(table("Buffer", Data=builder.CreateByteVector(data)) for data in weights))
    builder.Finish(table("Model", Subgraphs=tables(graph), OperatorCodes=codes, Buffers=buffers))
    return bytes(builder.Output())
