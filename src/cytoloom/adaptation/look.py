"""A microscope's look: a fitted simulation, and the generator that finishes it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from cytoloom.adaptation.displacement import displacements
from cytoloom.adaptation.drafts import Physics
from cytoloom.adaptation.networks import Generator
from cytoloom.adaptation.noise import Noise
from cytoloom.frames import Array
from cytoloom.training.scenes import Scene
from cytoloom.training.trainer import autocast

_CELLS_TO_CHECK = 200
_HALVINGS = 4


@dataclass(frozen=True)
class Look:
    physics: Physics
    generator: Generator
    noise: list[Noise]  # of each stack
    floor: float  # the stacks' darkest value, at which they may be clipped
    step: float  # um, the side of a rendered voxel
    estimates: dict[str, Any] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)

    def render(self, draft: Tensor, rng: np.random.Generator) -> Tensor:
        """A draft, whose sides are even, with the noise of one of the stacks and all the rest of the look."""
        return self._finish(draft, self._noise(draft, rng))

    def displacements(self, draft: Scene, rng: np.random.Generator) -> Array:
        """How far rendering moves each whole cell, in voxels."""
        # Opposite noises cancel, and would otherwise pass for movement.
        noise = self._noise(draft.image, rng)
        rendered = (self._finish(draft.image, noise) + self._finish(draft.image, -noise)) / 2
        return displacements(draft.image.numpy(), rendered.numpy(), draft.rows)

    def _noise(self, draft: Tensor, rng: np.random.Generator) -> Tensor:
        return self.noise[rng.integers(len(self.noise))].draw(draft, rng)

    @torch.no_grad()
    def _finish(self, draft: Tensor, noise: Tensor) -> Tensor:
        device = self.generator.last.weight.device
        with autocast(device):
            image = self.generator(draft[None].to(device), noise[None].to(device))
        return image[0].clamp(min=self.floor).cpu()


def held_in_place(look: Look, drafts: list[Scene]) -> Look:
    """Measure how far cells move. Until 99% stay within a voxel, halve the generator's correction."""
    flags: list[str] = []
    for _ in range(_HALVINGS):
        rng, moved = np.random.default_rng(0), np.zeros(0)
        for draft in drafts:
            if len(moved) < _CELLS_TO_CHECK:
                moved = np.append(moved, look.displacements(draft, rng))
        if not len(moved) or np.quantile(moved, 0.99) <= 1:
            break
        look.generator.scale(0.5)
        flags = ["The GAN moved cells from their labels, so it was weakened and shows only part of the look."]
    else:
        look.generator.scale(0)
    estimates = {"adapt.median_displacement_voxels": round(float(np.median(moved)), 2)} if len(moved) else {}
    return replace(look, estimates=estimates, flags=flags)
