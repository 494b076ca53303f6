"""MS-G3D: Liu, Zhang, Chen, Wang and Ouyang, CVPR 2020."""

import torch
from torch import Tensor, nn

from models.rivals.networks.layers import ClipNetwork, Norm, Residual, channels_first, gathered, normed_conv, shortcut
from models.rivals.networks.skeleton_graph import scales
from recorder.data.skeleton import JOINT_COUNT

_BLOCKS = ((96, 1), (192, 2), (384, 2))  # Channels and stride.
_GCN_SCALES, _G3D_SCALES = 13, 6
_WINDOWS = (3, 5)
_DILATIONS = (1, 2, 3, 4)


class ScalesConv(nn.Module):
    """A convolution over each number of hops apart, with a learned correction to every graph."""

    graphs: Tensor

    def __init__(self, inputs: int, outputs: int, graphs: Tensor) -> None:
        super().__init__()
        self.register_buffer("graphs", graphs)
        self.corrections = nn.Parameter(torch.zeros_like(graphs))
        self.mix = normed_conv(len(graphs) * inputs, outputs)

    def forward(self, clips: Tensor) -> Tensor:
        mixed: Tensor = self.mix(gathered(self.graphs + self.corrections, clips)).relu()
        return mixed


class G3d(nn.Module):
    """One graph over all the joints of a window of frames, which is then collapsed to one frame."""

    def __init__(self, inputs: int, outputs: int, window: int, stride: int) -> None:
        super().__init__()
        self._window, self._stride = window, stride
        hidden = outputs if inputs == 3 else inputs
        self.scales = ScalesConv(inputs, hidden, scales(_G3D_SCALES, window))
        self.collapse = normed_conv(window * hidden, outputs)

    def forward(self, clips: Tensor) -> Tensor:
        margin = self._window // 2
        windows = nn.functional.pad(clips, (0, 0, 0, 0, margin, margin)).unfold(1, self._window, self._stride)
        mixed = self.scales(windows.permute(0, 1, 4, 2, 3).flatten(2, 3))
        collapsed: Tensor = self.collapse(mixed.unflatten(2, (-1, JOINT_COUNT)).transpose(2, 3).flatten(3))
        return collapsed


class TimeScales(nn.Module):
    """Thin branches side by side: one for each dilation, one that pools, and one that only mixes channels."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self._thin = thin = outputs // (len(_DILATIONS) + 2)
        self.narrow = normed_conv(inputs, (len(_DILATIONS) + 1) * thin)
        self.dilated = nn.ModuleList(normed_conv(thin, thin, 3, stride, dilation) for dilation in _DILATIONS)
        self.pool, self.pooled_norm = nn.MaxPool2d((3, 1), (stride, 1), (1, 0)), Norm(thin)
        self.plain = normed_conv(inputs, thin, stride=stride)

    def forward(self, clips: Tensor) -> Tensor:
        *narrowed, to_pool = (part.contiguous() for part in self.narrow(clips).relu().split(self._thin, dim=3))
        dilated = (branch(part) for branch, part in zip(self.dilated, narrowed, strict=True))
        return torch.cat([*dilated, self.pooled_norm(channels_first(self.pool, to_pool)), self.plain(clips)], dim=3)


class Pathways(nn.Module):
    """The sum of the G3D windows and of a pathway that takes space and time in turn."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        hidden = outputs if inputs == 3 else inputs
        in_space = ScalesConv(inputs, hidden, scales(_GCN_SCALES))
        in_turn = nn.Sequential(in_space, _in_time(hidden, outputs, stride), nn.ReLU(), _in_time(outputs, outputs))
        self.pathways = nn.ModuleList([in_turn, *(G3d(inputs, outputs, window, stride) for window in _WINDOWS)])

    def forward(self, clips: Tensor) -> Tensor:
        first, *others = (pathway(clips) for pathway in self.pathways)
        total: Tensor = sum(others, first)
        return total


def _in_time(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    return Residual([TimeScales(inputs, outputs, stride)], shortcut(inputs, outputs, stride))


def msg3d(class_count: int, width: float) -> ClipNetwork:
    layers: list[nn.Module] = []
    inputs = 3
    for channels, stride in _BLOCKS:
        outputs = round(channels * width)
        layers += [Pathways(inputs, outputs, stride), nn.ReLU(), _in_time(outputs, outputs), nn.ReLU()]
        inputs = outputs
    return ClipNetwork(layers, inputs, class_count)
