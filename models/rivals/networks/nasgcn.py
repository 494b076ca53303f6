"""The network that GCN-NAS found: Peng, Hong, Chen and Zhao, AAAI 2020."""

import torch
from torch import nn

from models.rivals.networks.agcn import adaptive
from models.rivals.networks.layers import ClipNetwork, nine_frames, ten_blocks
from models.rivals.networks.skeleton_graph import chebyshev, partitions

_SPACE, _TIME, _BOTH = (1,), (9,), (1, 9)
# For each block, the orders of its Chebyshev polynomials, and how it finds graphs of a clip's own.
_FOUND = (
    ((2,), (_SPACE, _TIME, _BOTH)),
    ((2,), (_SPACE, _TIME, _BOTH)),
    ((), (_SPACE, _TIME, _BOTH)),
    ((), (_SPACE, _TIME, _BOTH)),
    ((2,), (_SPACE, _TIME)),
    ((2,), (_TIME,)),
    ((2, 4), (_SPACE, _TIME, _BOTH)),
    ((2,), (_TIME,)),
    ((2,), (_TIME,)),
    ((), (_TIME,)),
)


def nasgcn(class_count: int, width: float) -> ClipNetwork:
    bones = partitions()

    def in_space(block: int, inputs: int, outputs: int) -> nn.Module:
        orders, likenesses = _FOUND[block]
        fixed = sum((chebyshev(bones, order) for order in orders), torch.zeros_like(bones))
        return adaptive(inputs, outputs, fixed, likenesses)

    return ten_blocks(in_space, nine_frames, class_count, width)
