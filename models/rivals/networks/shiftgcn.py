"""Shift-GCN: Cheng, Zhang, He, Chen, Cheng and Lu, CVPR 2020."""

import torch
from torch import Tensor, nn

from models.rivals.networks.layers import ClipNetwork, Norm, Residual, TimeConv, shortcut, ten_blocks
from recorder.data.skeleton import JOINT_COUNT


class JointShift(nn.Module):
    """A shift of channel `c` by `c` joints, so that every joint holds a part of every other."""

    sources: Tensor

    def __init__(self, channels: int, direction: int) -> None:
        super().__init__()
        offsets = direction * torch.arange(channels)
        self.register_buffer("sources", (torch.arange(JOINT_COUNT)[:, None] + offsets) % JOINT_COUNT)

    def forward(self, clips: Tensor) -> Tensor:
        return clips.gather(2, self.sources.expand_as(clips))


class JointMask(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.importance = nn.Parameter(torch.zeros(JOINT_COUNT, channels))

    def forward(self, clips: Tensor) -> Tensor:
        return clips * (1 + self.importance.tanh())


class TimeShift(nn.Module):
    """A shift of each channel by its own learned number of frames, which need not be whole."""

    def __init__(self, channels: int, stride: int = 1) -> None:
        super().__init__()
        self._stride = stride
        self.frames = nn.Parameter(torch.empty(channels, 1, 1).uniform_(-1, 1))

    def forward(self, clips: Tensor) -> Tensor:
        times = torch.arange(clips.shape[1], device=clips.device)
        shares = (1 - (times[:: self._stride, None] + self.frames - times).abs()).relu()  # [channel, to, from]
        return torch.einsum("cts,nsvc->ntvc", shares, clips).contiguous()


def _in_space(_: int, inputs: int, outputs: int) -> nn.Module:
    layers = (JointShift(inputs, 1), JointMask(inputs), TimeConv(inputs, outputs), JointShift(outputs, -1))
    return Residual([*layers, Norm(JOINT_COUNT * outputs)], shortcut(inputs, outputs))


def _in_time(channels: int, stride: int) -> nn.Module:
    mix = TimeConv(channels, channels)
    return nn.Sequential(
        Norm(channels), TimeShift(channels), mix, nn.ReLU(), TimeShift(channels, stride), Norm(channels)
    )


def shiftgcn(class_count: int, width: float) -> ClipNetwork:
    return ten_blocks(_in_space, _in_time, class_count, width)
