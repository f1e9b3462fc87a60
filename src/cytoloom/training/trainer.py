"""Gradient descent on a network, a step at a time."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from cytoloom.devices import fast_dtype
from cytoloom.training.descent import Descent, follow


def autocast(device: torch.device) -> torch.autocast:
    """A context in which networks run in bfloat16, where that is faster."""
    return torch.autocast(device.type, torch.bfloat16, fast_dtype(device) == torch.bfloat16)


class Trainer[Network: nn.Module]:
    """`loss(output, *truth)` gives the terms to minimise. `average` is the result."""

    def __init__(self, network: Network, device: torch.device, loss: Callable[..., Tensor]) -> None:
        self.network, self.device, self.steps, self._loss = network.to(device), device, 0, loss
        self.average = deepcopy(self.network).requires_grad_(False)
        self._descent = Descent(self.network)

    def step(self, batch: tuple[Tensor, ...], rate: float) -> Tensor:
        """Learn from one batch, the input and then the truth, and return the terms of its loss."""
        given, *truth = (part.to(self.device) for part in batch)
        with autocast(self.device):
            output = self.network(given)
        terms = self._loss(output, *truth)
        terms.sum().backward()
        self._descent.step(rate)
        self.steps += 1
        follow(self.average, self.network, self.steps)
        return terms.detach()

    def state(self) -> dict[str, Any]:
        return {
            "steps": self.steps,
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self._descent.optimisers],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.steps = state["steps"]
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        for optimiser, saved in zip(self._descent.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
