"""Train one network on a stream of examples. Rendering costs more than learning, so each is used again."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from cytoloom.counting.network import Network
from cytoloom.training.mosquito.lessons import Example
from cytoloom.training.trainer import Trainer

_FRESH_SHARE = 4  # one example in this many is new


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int
    rate: float
    pool: int  # recent examples that batches are drawn from
    seed: int = 0


@dataclass(frozen=True)
class _Examples(Dataset):
    make: Callable[[Generator], Example]
    count: int
    seed: int

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Example:
        given, truth = self.make(np.random.default_rng([self.seed, index]))
        return given, truth.astype(np.float16)


def practise(
    trainer: Trainer[Network],
    make: Callable[[Generator], Example],
    schedule: Schedule,
    workers: int | None = None,
) -> Iterator[Tensor]:
    """Take the steps that are left, yielding each one's loss. The result does not depend on `workers`."""
    fresh = max(1, schedule.batch // _FRESH_SHARE)
    loader = DataLoader(
        _Examples(make, schedule.steps * fresh, schedule.seed),
        fresh,
        sampler=range(trainer.steps * fresh, schedule.steps * fresh),
        num_workers=_spare_cores(trainer.device) if workers is None else workers,
        worker_init_fn=_one_thread,
    )
    pools: list[Tensor] = []
    for step, parts in enumerate(loader):
        pools = pools or [p.new_empty((schedule.pool, *p.shape[1:]), device=trainer.device) for p in parts]
        for pool, part in zip(pools, parts, strict=True):
            pool[torch.arange(step * fresh, (step + 1) * fresh) % schedule.pool] = part.to(trainer.device)
        rng = np.random.default_rng([schedule.seed, 1, trainer.steps])
        chosen = rng.integers(min(schedule.pool, (step + 1) * fresh), size=schedule.batch)
        done = trainer.steps / schedule.steps
        rate = schedule.rate * min(done * 30 + 0.05, 1, (1 - done) * 1.4 + 0.01)
        yield trainer.step(_varied(rng, *(pool[chosen] for pool in pools)), rate).sum()


def _varied(rng: Generator, given: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
    """Mirrored and in other light, with the channels moved to where torch expects them."""
    mirrors = [axis for axis in (1, 2) if rng.random() < 0.5]
    order = (0, 1, 2, 3) if rng.random() < 0.5 else (0, 2, 1, 3)
    given, truth = (part.flip(mirrors).permute(order).contiguous().float() for part in (given, truth))
    gains = np.exp(rng.normal(0, 0.15, (len(given), 1)) + rng.normal(0, 0.05, (len(given), given.shape[3])))
    given = (given * given.new_tensor(gains)[:, None, None]).clamp_(max=255)
    return given.movedim(3, 1), truth.movedim(3, 1)


def _spare_cores(device: torch.device) -> int:
    return (os.process_cpu_count() or 1) - 1 if device.type == "cuda" else 0


def _one_thread(_: int) -> None:
    cv2.setNumThreads(1)
