"""A whole training: the U-Net, then its judges."""

from collections.abc import Iterator

import numpy as np
import torch

from cytoloom.segmentation.unet.model import Model
from cytoloom.segmentation.unet.prediction import Predictor
from cytoloom.training.batches import Batches
from cytoloom.training.judges import make_cases, train_judges
from cytoloom.training.material import Material
from cytoloom.training.recipe import SCENE_SHAPE, Recipe
from cytoloom.training.targets import loss
from cytoloom.training.trainer import Trainer

# Larger than the U-Net's scenes, so that most cells are whole.
_JUDGE_SHAPE = (56, 96, 96)


class Course:
    """Trains a new model, or fine-tunes `start`. `trainer.state()` is all that resuming needs."""

    def __init__(
        self, recipe: Recipe, material: Material, device: torch.device, start: Model | None = None
    ) -> None:
        torch.manual_seed(recipe.seed)
        self._recipe, self._material, self._tuning = recipe, material, start is not None
        self._model = start or Model()
        self.trainer = Trainer(self._model.network, device, loss)

    def steps(self) -> Iterator[float]:
        """Take the steps that are left, yielding each one's loss."""
        batches = Batches(lambda rng: self._material.scene(rng, SCENE_SHAPE), self._recipe.seed)
        for step in range(self.trainer.steps, self._recipe.steps):
            stage, rate = self._recipe.at(step)
            yield float(self.trainer.step(batches.at(step, stage.crop, stage.batch), rate).sum())

    def finish(self) -> Model:
        """Train the judges on the network as it now stands."""
        recipe, model = self._recipe, self._model
        model.network = self.trainer.average
        generators = (np.random.default_rng([recipe.seed, 2, index]) for index in range(recipe.judge_scenes))
        scenes = (self._material.scene(rng, _JUDGE_SHAPE) for rng in generators)
        cases = make_cases(scenes, Predictor(model.network, self.trainer.device))
        train_judges(model, cases, recipe.judge_steps, self._tuning)
        return model
