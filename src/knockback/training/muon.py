"""Muon (Jordan et al., 2024): momentum whose matrices are made orthogonal, so that no direction is neglected.

PyTorch's own always works in bfloat16, which is many times slower on a processor without it, and takes no convolutions.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

MOMENTUM, DECAY = 0.9, 0.02
SIZE = 0.2  # of a step's entries, in learning rates; about that of Adam's
_QUINTIC = 3.4445, -4.775, 2.0315  # five rounds of it take any singular value to about 1


class Muon(torch.optim.Adam):
    """The parameters that are not among `matrices` are left to Adam."""

    def __init__(
        self, matrices: Sequence[Tensor], others: Sequence[Tensor], halved: bool = False, **options: Any
    ) -> None:
        super().__init__(others, betas=(0.9, 0.99), **options)
        self.matrices, self.precision = matrices, torch.bfloat16 if halved else torch.float32

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        rate = self.param_groups[0]["lr"]
        for weight in self.matrices:
            if weight.grad is not None:
                state, gradient = self.state[weight], weight.grad.flatten(1)
                if not state:
                    state["momentum"] = torch.zeros_like(gradient)
                ahead = gradient.lerp(state["momentum"].lerp_(gradient, 1 - MOMENTUM), MOMENTUM)
                change = orthogonalised(ahead.to(self.precision)).float() * (SIZE * max(ahead.shape) ** 0.5)
                weight.sub_(rate * (change.view_as(weight) + DECAY * weight))
        return super().step(closure)


def orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
