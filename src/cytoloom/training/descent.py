"""The optimiser of every network: Muon for the hidden kernels, as it needs far fewer steps than Adam."""

import torch
from torch import Tensor, nn

from cytoloom.devices import fast_dtype


class Descent:
    """AdamW takes the biases and the kernel of the layer registered last, which must be the output's.

    Kernels may have any rank, and lie channels first or last. Move the network to its device beforehand.
    """

    def __init__(self, network: nn.Module, momentum: float = 0.95) -> None:
        self._network = network
        *self._kernels, last = (weight for weight in network.parameters() if weight.ndim > 1)
        # Muon takes matrices. These share their kernels' memory.
        self._matrices = [nn.Parameter(_as_matrix(kernel.data)) for kernel in self._kernels]
        others = [weight for weight in network.parameters() if weight.ndim <= 1 or weight is last]
        self.optimisers = [
            _Muon(self._matrices, {"momentum": momentum, "weight_decay": 0.03}),
            torch.optim.AdamW(others, betas=(min(momentum, 0.9), 0.98), weight_decay=0),
        ]

    def step(self, rate: float) -> None:
        """Follow the gradients that the network holds, and clear them."""
        nn.utils.clip_grad_norm_(self._network.parameters(), 2.0)
        for matrix, kernel in zip(self._matrices, self._kernels, strict=True):
            assert kernel.grad is not None
            matrix.grad = _as_matrix(kernel.grad)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        self._network.zero_grad()


class _Muon(torch.optim.Optimizer):
    """torch's own always works in bfloat16, which takes half of a step on processors that emulate it."""

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        rate, momentum = group["lr"], group["momentum"]
        for matrix in group["params"]:
            mean = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
            direction = _orthogonalised(matrix.grad.lerp(mean.lerp_(matrix.grad, 1 - momentum), momentum))
            # Scaled to the size of AdamW's steps, so that one rate serves both.
            matrix.mul_(1 - rate * group["weight_decay"])
            matrix.sub_(direction, alpha=0.2 * rate * max(matrix.shape) ** 0.5)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps, with Muon's coefficients, bring every singular value near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = (matrix / matrix.norm().clamp(min=1e-7)).to(fast_dtype(matrix.device))
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


def follow(average: nn.Module, network: nn.Module, steps: int) -> None:
    """Move a running average of the weights, which spans the last eighth of the steps, or 200 at most."""
    for mean, weight in zip(average.parameters(), network.parameters(), strict=True):
        mean.lerp_(weight.detach(), max(0.005, 8 / (steps + 7)))


def _as_matrix(kernel: Tensor) -> Tensor:
    return (kernel if kernel.is_contiguous() else kernel.movedim(1, -1)).view(len(kernel), -1)
