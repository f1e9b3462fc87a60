"""Train the two judges on the pieces that the trained network really makes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

from cytoloom.frames import Array
from cytoloom.segmentation.unet import network
from cytoloom.segmentation.unet.contrast import Contrast
from cytoloom.segmentation.unet.joining import Cells, join
from cytoloom.segmentation.unet.model import Judge, Model
from cytoloom.segmentation.unet.pieces import Pieces, cut_pieces
from cytoloom.segmentation.unet.prediction import Predictor
from cytoloom.training.scenes import Scene

type Examples = list[tuple[Array, Array]]


@dataclass(frozen=True)
class Case:
    """A scene's pieces, and the voxels that each shares with the background (column 0) and each true cell."""

    pieces: Pieces
    shared: sparse.csr_array
    true_sizes: Array

    def overlaps(self, group: Array) -> Array:
        """The same for groups of pieces."""
        return (
            sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group))))) @ self.shared
        ).toarray()

    def owners(self, group: Array) -> Array:
        """The true cell that most of each group lies in, or 0."""
        overlaps = self.overlaps(group)
        overlaps[:, 0] *= 0.3
        return overlaps.argmax(axis=1)

    def whole(self, cells: Cells) -> Array:
        """Which cells match a true one at an IoU over 0.5."""
        overlaps = self.overlaps(cells.group)
        union = overlaps.sum(axis=1, keepdims=True) + self.true_sizes - overlaps
        return (2 * overlaps > union)[:, 1:].any(axis=1)


def make_cases(scenes: Iterable[Scene], predictor: Predictor) -> list[Case]:
    cases = []
    for index, scene in enumerate(scenes):
        contrast = Contrast.of(scene.image)
        prediction = predictor(scene.image, contrast, passes=1 + (index % 3 == 0))
        labels, pieces = cut_pieces(prediction, scene.image.numpy(), contrast)
        if len(pieces.peak):
            inside = prediction.fine[..., network.MASK] > 0
            sizes = np.bincount(scene.rows.ravel(), minlength=2)
            where = (labels[inside] - 1, scene.rows[inside])
            shared = sparse.csr_array((np.ones(inside.sum()), where), (len(pieces.peak), len(sizes)))
            cases.append(Case(pieces, shared, sizes))
    return cases


def train_judges(model: Model, cases: list[Case], steps: int, trained: bool) -> None:
    """Learn from the pairs met while joining: first by the truth, then by the judge's own choices."""
    pairs: Examples = []
    if not trained:
        for case in cases[::4]:
            _join_and_record(case, None, pairs)
        _fit(model.same_cell, pairs, steps // 4, trained)
        pairs = pairs[::3]
    for case in cases:
        _join_and_record(case, model.same_cell.log_odds, pairs)
    _fit(model.same_cell, pairs, steps, trained)

    cells = (join(case.pieces, lambda _, features: model.same_cell.log_odds(features)) for case in cases)
    wholes = [(found.features, case.whole(found)) for case, found in zip(cases, cells, strict=True)]
    _fit(model.whole_cell, wholes, steps // 3, trained)


def _join_and_record(case: Case, judge: Callable[[Array], Array] | None, examples: Examples) -> None:
    rng = np.random.default_rng(len(examples))

    def referee(sides: tuple[Array, Array], features: Array) -> Array:
        group, pairs = sides
        first, second = case.owners(group)[pairs.T]
        same = (first == second) & (first > 0)
        odds = judge(features) if judge else np.where(same, rng.uniform(1, 5, len(same)), -3)
        # Whether two false objects are joined does not matter, and plainly separate pairs teach little.
        useful = (first + second > 0) & (rng.random(len(same)) < np.where(odds < -6, 0.1, 1))
        examples.append((features[useful], same[useful]))
        return odds

    join(case.pieces, referee)


def _fit(judge: Judge, examples: Examples, steps: int, trained: bool) -> None:
    features, answers = (
        torch.from_numpy(np.concatenate(part)).float() for part in zip(*examples, strict=True)
    )
    if not trained:
        judge.centre, judge.spread = features.mean(dim=0), features.std(dim=0) + 1e-3
    optimiser = torch.optim.AdamW(judge.parameters(), weight_decay=0.03, fused=True)
    generator = torch.Generator().manual_seed(0)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = (1e-3 if trained else 6e-3) * (1 - step / steps)
        rows = torch.randint(len(answers), (512,), generator=generator)
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(judge(features[rows]), answers[rows]).backward()
        optimiser.step()
