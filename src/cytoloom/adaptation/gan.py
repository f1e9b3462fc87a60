"""The 3D cyclic GAN of Wang (2021, 4.2)."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cytoloom.adaptation.crops import Crops
from cytoloom.adaptation.networks import Discriminator, Generator, smoothed
from cytoloom.training.descent import Descent, follow
from cytoloom.training.trainer import autocast

_BATCH = 4
_RATE = 0.002
_CYCLE_WEIGHT = 10  # her lambda
# Added to all that a discriminator sees, so that it cannot tell real stacks by their whole grey levels.
_DITHER = 0.015


class Cycle(NamedTuple):
    """The power p1 and the weight alpha of the cycle that starts from a draft, in her equation 4.3."""

    power: int
    weight: float


L21 = Cycle(power=2, weight=2)


class CyclicGan:
    """Two generators and two patch discriminators, with least-squares losses and the l21 cycle loss.

    It departs from her text in these ways, so that cells stay in place and a CPU suffices:

    - Her binary labels become drafts. The simulator gives the blur and tells the cells apart, and the
      generators only correct it, over a short reach.
    - The generator of real images takes noise. A cycle loss would teach it to drop that, so the noise is
      taken out again within one cycle, the other runs without any, and the errors of both are smoothed.
    - Each use of a generator is, at random, on the stack turned through its centre. That keeps a tilted PSF
      as it is but reverses a shift, so the second generator cannot undo a shift that the first one makes.
    - The l2 norm is a mean square. There is no instance or batch normalisation, which would tie a voxel to
      the size and content of its crop. Muon replaces Adam, at ten times the rate.
    """

    def __init__(self, floor: float, device: torch.device, cycle: Cycle = L21) -> None:
        self._floor, self._device, self._cycle, self._steps = floor, device, cycle, 0
        self._to_real, self._to_draft = Generator().to(device), Generator(depth=1).to(device)
        self._judges = [Discriminator().to(device), Discriminator().to(device)]
        self._generator_descents = [Descent(net, momentum=0.5) for net in (self._to_real, self._to_draft)]
        self._judge_descents = [Descent(net, momentum=0.5) for net in self._judges]
        self.average = deepcopy(self._to_real).requires_grad_(False)

    def train(self, crops: Crops, steps: int, rng: np.random.Generator) -> Generator:
        """The rate falls to 0 over the second half of the steps, as hers does."""
        for step in range(steps):
            self.step(crops, _RATE * min(2 * (1 - step / steps), 1), rng)
        return self.average

    def step(self, crops: Crops, rate: float, rng: np.random.Generator) -> Tensor:
        """Learn from one batch. Returns the generators' two adversarial and two cycle losses."""
        draft, real, noise = (part.to(self._device) for part in crops.draw(_BATCH, rng))
        dither = _DITHER * torch.from_numpy(rng.standard_normal(real.shape, np.float32)).to(self._device)
        silence = torch.zeros_like(noise)

        def apply(generator: Generator, image: Tensor, noise: Tensor) -> Tensor:
            turn = (1, 2, 3) if rng.random() < 0.5 else ()
            return generator(image.flip(turn), noise).flip(turn)

        with autocast(self._device):
            unclipped = apply(self._to_real, draft, noise)
            fake_real = unclipped.clamp(min=self._floor)
            fake_draft = apply(self._to_draft, real, silence)
            draft_error = smoothed(apply(self._to_draft, unclipped - noise, silence) - draft)
            real_error = smoothed(apply(self._to_real, fake_draft, silence) - real)
            fakes = fake_real + dither, fake_draft + dither
            fooling = [
                _miss(judge.requires_grad_(False)(x), 1) for judge, x in zip(self._judges, fakes, strict=True)
            ]
        cycles = self._cycle.weight * draft_error.abs().pow(self._cycle.power).mean(), real_error.abs().mean()
        # A background that sank below the floor would get no gradient, and stay there.
        sunk = (self._floor - smoothed(unclipped)).relu().mean()
        (fooling[0] + fooling[1] + _CYCLE_WEIGHT * (cycles[0] + cycles[1] + sunk)).backward()

        for judge, true, fake in zip(self._judges, (real, draft), fakes, strict=True):
            with autocast(self._device):
                scores = judge.requires_grad_()(torch.cat([true + dither, fake.detach()]))
            (_miss(scores[:_BATCH], 1) + _miss(scores[_BATCH:], 0)).backward()
        for descent in self._generator_descents + self._judge_descents:
            descent.step(rate)
        self._steps += 1
        follow(self.average, self._to_real, self._steps)
        return torch.stack([*fooling, *cycles]).detach()


def _miss(scores: Tensor, target: float) -> Tensor:
    return (scores - target).square().mean()
