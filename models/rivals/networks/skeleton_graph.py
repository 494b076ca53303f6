"""The skeleton as a graph. Each function gives a stack of `[to, from]` matrices."""

import numpy as np
import torch
from scipy.sparse.csgraph import shortest_path
from torch import Tensor

from recorder.data.skeleton import BONES, JOINT_COUNT, Joint


def hops(window: int = 1) -> Tensor:
    """Return the hops between the joints of `window` frames, where each joint meets its neighbours in all."""
    linked = np.eye(JOINT_COUNT)
    for a, b in BONES:
        linked[a, b] = linked[b, a] = 1
    return torch.from_numpy(shortest_path(np.tile(linked, (window, window)), unweighted=True))


def partitions() -> Tensor:
    """Return ST-GCN's neighbourhoods: the joint itself, those nearer the chest, and those further from it."""
    distances = hops()
    reach = distances[Joint.SPINE_SHOULDER]
    inward = (distances == 1) & (reach[None, :] < reach[:, None])
    stack = torch.stack([distances == 0, inward, inward.T]).float()
    return stack / stack.sum(dim=2, keepdim=True).clamp(min=1)


def scales(count: int, window: int = 1) -> Tensor:
    """Return MS-G3D's disentangled neighbourhoods: each joint with those exactly 0, 1, 2... hops away."""
    distances = hops(window)
    stack = torch.stack([(distances == 0) | (distances == scale) for scale in range(count)]).float()
    roots = stack.sum(dim=2, keepdim=True).rsqrt()
    return roots * stack * roots.transpose(1, 2)


def chebyshev(graphs: Tensor, order: int) -> Tensor:
    """Return the Chebyshev polynomial of each graph, which reaches `order` hops."""
    lower, upper = torch.eye(graphs.shape[-1]).expand_as(graphs), graphs
    for _ in range(order):
        lower, upper = upper, 2 * graphs @ upper - lower
    return lower
