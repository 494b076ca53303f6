"""The online rivals. Each answers for one frame, from `[window, frame, feature]` around it."""

from collections.abc import Iterator
from itertools import pairwise

import torch
from torch import Tensor, nn

_DROPOUT = 0.2


def sliding(frames: int, features: int, outputs: int, width: float) -> nn.Sequential:
    """Build the fully connected network of Chen, Liu, Li, Shi and Zhao, FG 2019."""
    units = round(2000 * width)
    layers: list[nn.Module] = [nn.Flatten()]
    for inputs in (frames * features, units):
        layers += [nn.Linear(inputs, units), nn.BatchNorm1d(units), nn.ReLU(), nn.Dropout(_DROPOUT)]
    return nn.Sequential(*layers, nn.Linear(units, outputs))


class Rbm(nn.Linear):
    """A restricted Boltzmann machine, which once trained is a sigmoid layer."""

    def __init__(self, inputs: int, outputs: int, *, is_gaussian: bool) -> None:
        super().__init__(inputs, outputs)
        self._is_gaussian = is_gaussian
        self.visible_bias = nn.Parameter(torch.zeros(inputs))

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input).sigmoid()

    def divergence(self, visible: Tensor) -> Tensor:
        """Return a loss whose gradient is that of one step of contrastive divergence."""
        with torch.no_grad():
            sampled = self(visible).bernoulli() @ self.weight + self.visible_bias
        return (
            self._free_energy(visible) - self._free_energy(sampled if self._is_gaussian else sampled.sigmoid())
        ).mean()

    def _free_energy(self, visible: Tensor) -> Tensor:
        own = (
            (visible - self.visible_bias).square().sum(dim=1) / 2 if self._is_gaussian else -visible @ self.visible_bias
        )
        return own - nn.functional.softplus(super().forward(visible)).sum(dim=1)


class BeliefNetwork(nn.Module):
    """The skeleton's deep belief network of Wu et al., TPAMI 2016."""

    def __init__(self, frames: int, features: int, outputs: int, width: float) -> None:
        super().__init__()
        sizes = (frames * features, *(round(units * width) for units in (2000, 2000, 1000)))
        self.machines = nn.Sequential(
            *(Rbm(*pair, is_gaussian=not depth) for depth, pair in enumerate(pairwise(sizes)))
        )
        self.states = nn.Linear(sizes[-1], outputs)

    def forward(self, windows: Tensor) -> Tensor:
        logits: Tensor = self.states(self.machines(windows.flatten(1)))
        return logits

    def divergences(self, depth: int, batches: Iterator[Tensor]) -> Iterator[Tensor]:
        """Yield the losses by which one machine learns, without labels, what those under it give."""
        machine = self.machines[depth]
        assert isinstance(machine, Rbm)
        return (machine.divergence(self.machines[:depth](windows.flatten(1)).detach()) for windows in batches)


class StabNet(nn.Module):
    """The spatio-temporal attention network of Chen et al., TIP 2020, as the SMG paper's appendix E gives it."""

    def __init__(self, frames: int, features: int, outputs: int, width: float) -> None:
        super().__init__()
        first, second = round(2000 * width), round(1000 * width)
        self.in_space = nn.Linear(features, features)
        self.first = nn.GRU(features, first, batch_first=True, bidirectional=True)
        self.in_time = nn.Linear(frames, frames)
        self.second = nn.GRU(2 * first, second, batch_first=True, bidirectional=True)
        dense = (nn.Linear(2 * second * frames, second), nn.BatchNorm1d(second), nn.Sigmoid())
        self.states = nn.Sequential(nn.Flatten(), nn.Dropout(_DROPOUT), *dense, nn.Linear(second, outputs))

    def forward(self, windows: Tensor) -> Tensor:
        hidden, _ = self.first(_attended(self.in_space, windows))
        hidden, _ = self.second(_attended(self.in_time, hidden.transpose(1, 2)).transpose(1, 2))
        logits: Tensor = self.states(hidden)
        return logits


def _attended(attention: nn.Linear, values: Tensor) -> Tensor:
    """Weigh the values by attention along the last axis. Even attention leaves them as they are."""
    attended: Tensor = values * attention(values).softmax(dim=-1) * values.shape[-1]
    return attended
