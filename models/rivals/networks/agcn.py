"""The adaptive graph network of 2s-AGCN: Shi, Zhang, Cheng and Lu, CVPR 2019."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from models.rivals.networks.layers import (
    ClipNetwork,
    Residual,
    TimeConv,
    gathered,
    nine_frames,
    normed_conv,
    shortcut,
    ten_blocks,
)
from models.rivals.networks.skeleton_graph import partitions

_EMBEDDING_SHARE = 4


class Likeness(nn.Module):
    """A layer that makes graphs for each clip from how alike its joints are, in embeddings over `frames`."""

    def __init__(self, inputs: int, size: int, graph_count: int, frames: Sequence[int]) -> None:
        super().__init__()
        self._embeddings = (2, graph_count, size)
        first, *later = frames
        channels = 2 * graph_count * size
        self.embed = nn.Sequential(
            TimeConv(inputs, channels, first),
            *(TimeConv(channels, channels, length, groups=2 * graph_count) for length in later),
        )

    def forward(self, clips: Tensor) -> Tensor:
        embedded = self.embed(clips).unflatten(3, self._embeddings)
        targets, sources = embedded.permute(3, 0, 4, 2, 1, 5).flatten(4)  # Each is [clip, graph, joint, the rest].
        graphs: Tensor = (targets @ sources.transpose(2, 3) / targets.shape[3]).softmax(dim=3)
        return graphs


class AdaptiveConv(nn.Module):
    """A convolution over the sum of fixed graphs, freely learned ones, and the clip's own."""

    fixed: Tensor

    def __init__(self, inputs: int, outputs: int, fixed: Tensor, likenesses: Sequence[Sequence[int]]) -> None:
        super().__init__()
        self.register_buffer("fixed", fixed)
        self.learned = nn.Parameter(torch.zeros_like(fixed))
        size = outputs // _EMBEDDING_SHARE
        self.likenesses = nn.ModuleList(Likeness(inputs, size, len(fixed), frames) for frames in likenesses)
        self.mix = normed_conv(len(fixed) * inputs, outputs)

    def forward(self, clips: Tensor) -> Tensor:
        graphs = sum((likeness(clips) for likeness in self.likenesses), self.fixed + self.learned)
        mixed: Tensor = self.mix(gathered(graphs, clips))
        return mixed


def adaptive(inputs: int, outputs: int, fixed: Tensor, likenesses: Sequence[Sequence[int]]) -> nn.Module:
    return Residual([AdaptiveConv(inputs, outputs, fixed, likenesses)], shortcut(inputs, outputs))


def agcn(class_count: int, width: float) -> ClipNetwork:
    def in_space(_: int, inputs: int, outputs: int) -> nn.Module:
        return adaptive(inputs, outputs, partitions(), [(1,)])

    return ten_blocks(in_space, nine_frames, class_count, width)
