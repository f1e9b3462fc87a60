"""Gradient descent on the U-Net, a step at a time."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from cytoloom.segmentation.unet.network import UNet, fast_dtype
from cytoloom.training.targets import loss

_AVERAGING = 0.005


class Trainer:
    """Muon for the hidden kernels, as it needs far fewer steps than Adam alone. `average` is the result."""

    def __init__(self, network: UNet, device: torch.device) -> None:
        self.network, self.device, self.steps = network.to(device), device, 0
        self.average = deepcopy(self.network).requires_grad_(False)
        last = network.head[-1].weight
        self._kernels = [weight for weight in network.parameters() if weight.ndim == 5 and weight is not last]
        # Muon takes matrices. These share their kernels' memory.
        self._matrices = [nn.Parameter(_as_matrix(kernel.data)) for kernel in self._kernels]
        others = [weight for weight in network.parameters() if weight.ndim == 1 or weight is last]
        self._optimisers = [
            torch.optim.Muon(self._matrices, weight_decay=0.03, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0),
        ]

    def step(self, batch: tuple[Tensor, ...], rate: float) -> Tensor:
        """Learn from one batch, and return the terms of its loss."""
        views, true_fine, true_coarse, corners = (part.to(self.device) for part in batch)
        with torch.autocast(self.device.type, torch.bfloat16, fast_dtype(self.device) == torch.bfloat16):
            fine, coarse = self.network(views)
        terms = loss(fine.index_select(4, corners), coarse, true_fine, true_coarse)
        self.network.zero_grad()
        terms.sum().backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        for matrix, kernel in zip(self._matrices, self._kernels, strict=True):
            assert kernel.grad is not None
            matrix.grad = _as_matrix(kernel.grad)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        self.steps += 1
        for average, weight in zip(self.average.parameters(), self.network.parameters(), strict=True):
            average.lerp_(weight.detach(), max(_AVERAGING, 8 / (self.steps + 7)))
        return terms.detach()

    def state(self) -> dict[str, Any]:
        return {
            "steps": self.steps,
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.steps = state["steps"]
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)


def _as_matrix(kernel: Tensor) -> Tensor:
    return kernel.permute(0, 2, 3, 4, 1).view(len(kernel), -1)
