"""Train the mosquito model from rendered pictures, or fine-tune its detector on a user's marked frames."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from cytoloom.counting.network import CELL, LENGTH_UNIT, LOG_LENGTH, STRIDE, Model, Network
from cytoloom.frames import Array
from cytoloom.training.mosquito import lessons
from cytoloom.training.mosquito.practice import Schedule, practise
from cytoloom.training.trainer import Trainer

type Marked = Sequence[tuple[Array, Array]]

# As long as the shipped model's training.
DETECTOR = Schedule(steps=17_000, batch=8, rate=0.0018, pool=4096)
WINDOW = Schedule(steps=4000, batch=8, rate=0.0015, pool=4096)
FINE_TUNING = Schedule(steps=300, batch=8, rate=0.0003, pool=256)


def train(
    marked: Marked = (),
    start: Model | None = None,
    steps: int | None = None,
    device: torch.device | None = None,
    report: Callable[[int, int, float], None] = lambda step, steps, loss: None,
) -> Model:
    """`marked` holds RGB frames, each with the x, y of the middle of every mosquito that sits on its window.

    With `start`, only its detector is trained further. `report` is told each step, their number and the loss.
    """
    torch.manual_seed(0)
    model, device = start or Model(), device or torch.device("cpu")

    def taught(
        network: Network,
        make: Callable[[Generator], lessons.Example],
        loss: Callable[..., Tensor],
        plan: Schedule,
    ) -> Network:
        trainer, plan = (
            Trainer(network, device, loss),
            Schedule(steps or plan.steps, plan.batch, plan.rate, plan.pool),
        )
        for value in practise(trainer, make, plan):
            report(trainer.steps, plan.steps, float(value))
        return trainer.average.cpu().requires_grad_()

    if start is None:
        model.window = taught(model.window, lessons.window_example, lessons.window_loss, WINDOW)
        model.detector = taught(model.detector, lessons.rendered_example, lessons.detector_loss, DETECTOR)
    if start is not None or marked:
        mixed = partial(_mixed_example, _with_lengths(marked, model.detector))
        model.detector = taught(model.detector, mixed, lessons.detector_loss, FINE_TUNING)
    return model


def _mixed_example(marked: Marked, rng: Generator) -> lessons.Example:
    """Rendered pictures keep the detector from forgetting what a few frames do not show."""
    if marked and rng.random() < 0.6:
        return lessons.marked_example(rng, *marked[int(rng.integers(len(marked)))])
    return lessons.rendered_example(rng)


@torch.inference_mode()
def _with_lengths(marked: Marked, detector: Network) -> Marked:
    """A mark is only a point, so the detector says how long the mosquitoes of each frame are."""
    sized = []
    for rgb, points in marked:
        padded = np.pad(rgb, [(0, -rgb.shape[0] % STRIDE), (0, -rgb.shape[1] % STRIDE), (0, 0)], "edge")
        logs = detector(torch.from_numpy(padded)[None].movedim(3, 1))[0, LOG_LENGTH].numpy()
        columns, rows = np.reshape(points, (-1, 2)).T.astype(int) // CELL
        length = LENGTH_UNIT * np.exp(np.median(logs[rows, columns])) if len(rows) else 0
        sized.append((rgb, np.column_stack([np.reshape(points, (-1, 2)), np.full(len(rows), length)])))
    return sized
