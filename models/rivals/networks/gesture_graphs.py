"""Graph networks over an episode's gestures. They read `[episode, from, to]`, the rate of each transition."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

_UNITS = 32
_TRAINING_DRAWS, _DRAWS = 8, 32
_DROPOUT = 0.5


class GraphLayer(nn.Linear):
    def over(self, rates: Tensor, nodes: Tensor) -> Tensor:
        """Apply Kipf and Welling's convolution along the edges and against them, since order matters."""
        looped = rates + torch.eye(rates.shape[1], device=rates.device)
        roots = looped.sum(dim=2, keepdim=True).rsqrt(), looped.sum(dim=1, keepdim=True).rsqrt()
        graph = roots[0] * looped * roots[1]
        mixed: Tensor = self(torch.cat([graph @ nodes, graph.transpose(1, 2) @ nodes], dim=2)).relu()
        return mixed


class Gcn(nn.Module):
    """A two-layer graph network. A node starts from its own transitions, and the output reads every node."""

    def __init__(self, node_count: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList([GraphLayer(2 * node_count, _UNITS), GraphLayer(2 * _UNITS, _UNITS)])
        self.verdict = nn.Linear(node_count * _UNITS, 2)

    def nodes(self, rates: Tensor, depth: int, between: Callable[[Tensor], Tensor]) -> Tensor:
        nodes = rates.log1p()
        for index, layer in enumerate(self.layers[:depth]):
            assert isinstance(layer, GraphLayer)
            nodes = layer.over(rates, between(nodes) if index else nodes)
        return nodes


class L2Gcn(Gcn):
    """L2-GCN (You, Chen, Wang and Shen, CVPR 2020), whose layers learn one by one through a passing classifier."""

    def forward(self, rates: Tensor, depth: int = 2) -> Tensor:
        nodes = nn.functional.dropout(self.nodes(rates, depth, Tensor.detach), _DROPOUT, self.training)
        logits: Tensor = self.verdict(nodes.flatten(1))
        return logits


class BayesianGcn(Gcn):
    """A Bayesian GCN (Zhang, Pal, Coates and Üstebay, AAAI 2019), averaged over drawn graphs and dropout."""

    def forward(self, posterior: Tensor) -> Tensor:
        """Return log probabilities, given each transition's Gamma `posterior[episode, shape or rate, from, to]`."""
        draws = _TRAINING_DRAWS if self.training else _DRAWS
        rates = torch.distributions.Gamma(posterior[:, 0], posterior[:, 1]).sample((draws,)).flatten(0, 1)
        nodes = _dropped(self.nodes(rates, len(self.layers), _dropped))
        shares: Tensor = self.verdict(nodes.flatten(1)).softmax(dim=1).unflatten(0, (draws, -1))
        return shares.mean(dim=0).clamp(min=1e-12).log()


def _dropped(nodes: Tensor) -> Tensor:
    return nn.functional.dropout(nodes, _DROPOUT, training=True)
