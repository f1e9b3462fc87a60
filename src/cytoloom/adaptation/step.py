"""The adapt step: learn a look from unlabelled stacks, render labelled ones in it, and tune the U-Net."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch

from cytoloom.adaptation.crops import Crops
from cytoloom.adaptation.drafts import fit_physics
from cytoloom.adaptation.examples import Example, examples_of
from cytoloom.adaptation.gan import L21, Cycle, CyclicGan
from cytoloom.adaptation.look import Look, held_in_place
from cytoloom.adaptation.settings import AdaptSettings
from cytoloom.devices import choose_device
from cytoloom.frames import Array, Voxel
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.segmentation.unet.model import Model
from cytoloom.training.course import Course
from cytoloom.training.material import Material
from cytoloom.training.recipe import SCENE_SHAPE, fine_tuning
from cytoloom.training.scenes import Scene

_DRAFT_SHAPE = (40, 72, 72)
_FEWEST_DRAFTS, _MOST_DRAFTS, _STEPS_A_DRAFT = 3, 160, 8
# Rendered stacks are counted like a camera's, with this mean in cells.
_COUNTS = 200


def learn_look(
    stacks: Iterable[tuple[Array, Voxel]],
    settings: AdaptSettings | None = None,
    segmenting: SegmentSettings | None = None,
) -> Look:
    """Learn how a microscope shows bacteria, from z, y, x stacks with their voxel sizes and no labels.

    This is the 3D cyclic GAN of Wang (2021, 4.2); `gan.CyclicGan` lists where it departs from hers. Her
    stacks were clipped at their 1st and 99th percentiles. These are scaled by the cells that `segmenting`
    finds in them, so that sparse and dense stacks agree.

        look = cytoloom.learn_look([(image, (0.2, 0.1, 0.1))])
    """
    return look_of(examples_of(stacks, segmenting or SegmentSettings()), settings or AdaptSettings())


def look_of(examples: list[Example], settings: AdaptSettings, cycle: Cycle = L21) -> Look:
    torch.manual_seed(settings.seed)
    rng = np.random.default_rng([settings.seed, 0])
    physics = fit_physics(examples, rng)
    count = np.clip(settings.gan_steps // _STEPS_A_DRAFT, _FEWEST_DRAFTS, _MOST_DRAFTS)
    drafts = [physics.draft(rng, _DRAFT_SHAPE) for _ in range(count)]
    floor = min(float(example.scene.image.min()) for example in examples)
    gan = CyclicGan(floor, choose_device(settings.device), cycle)
    generator = gan.train(Crops(examples, drafts), settings.gan_steps, rng)
    step = float(np.median([example.step for example in examples]))
    return held_in_place(Look(physics, generator, [e.noise for e in examples], floor, step), drafts)


def render_scenes(look: Look, settings: AdaptSettings | None = None) -> Iterator[Scene]:
    """New colonies and swarms in the look, each with its true labels, axes and radii."""
    settings = settings or AdaptSettings()
    look.generator.to(choose_device(settings.device))
    for index in range(settings.scenes):
        rng = np.random.default_rng([settings.seed, 1, index])
        draft = look.physics.draft(rng, SCENE_SHAPE)
        counts = _COUNTS * (look.render(draft.image, rng) - look.floor)
        yield replace(draft, image=counts.round().clamp(max=65535))


def tune_model(scenes: Iterable[Scene], settings: AdaptSettings, start: Model) -> Model:
    """A copy of `start`, fine-tuned on rendered scenes and, so that it forgets little, on ordinary ones."""
    recipe = fine_tuning(settings.tuning_steps, settings.seed)
    course = Course(recipe, Material(rendered=tuple(scenes)), choose_device(settings.device), deepcopy(start))
    for _ in course.steps():
        pass
    return course.finish()
