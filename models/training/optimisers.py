"""The Muon optimiser, and its learning-rate schedule."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import OneCycleLR

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_NEWTON_SCHULZ_ROUNDS = 5
_ADAM_STEP_SIZE = 0.2  # The usual root mean square of Adam's step, so that both can share a learning rate.


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised so that faint directions are learned as fast as strong ones (Jordan et al., 2024).

    torch's own works in bfloat16, which is twenty times slower on a CPU that lacks it.
    """

    def __init__(self, matrices: Iterable[nn.Parameter], learning_rate: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": learning_rate, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in (matrix for matrix in group["params"] if matrix.grad is not None):
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            direction = orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM).flatten(1))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(
                direction.reshape(matrix.shape), alpha=group["lr"] * _ADAM_STEP_SIZE * max(direction.shape) ** 0.5
            )


def orthogonalised(matrix: Tensor) -> Tensor:
    """Return a matrix with the same singular vectors, and every singular value near one."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_NEWTON_SCHULZ_ROUNDS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


class ScheduledOptimiser:
    """Muon for the `hidden` matrices and AdamW for the rest, over one cycle of the learning rate."""

    def __init__(
        self,
        network: nn.Module,
        hidden: Sequence[str],
        steps: int,
        learning_rate: float,
        weight_decay: float,
        muon_decay: float,
    ) -> None:
        self._weights, others = list(network.parameters()), dict(network.named_parameters())
        self._optimisers: list[torch.optim.Optimizer] = []
        if hidden:
            self._optimisers.append(Muon([others.pop(name) for name in hidden], learning_rate, muon_decay))
        self._optimisers.append(
            torch.optim.AdamW(others.values(), learning_rate, weight_decay=weight_decay, fused=True)
        )
        self._schedules = [
            OneCycleLR(each, learning_rate, steps + 20, pct_start=0.1, cycle_momentum="betas" in each.defaults)
            for each in self._optimisers
        ]

    def step(self) -> None:
        nn.utils.clip_grad_norm_(self._weights, 1.0)
        for optimiser, schedule in zip(self._optimisers, self._schedules, strict=True):
            optimiser.step()
            schedule.step()
