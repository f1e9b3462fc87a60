"""How long, on what and how fast a model is trained."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveInt

from cytoloom.section import Section, setting

SCENE_SHAPE = (56, 72, 72)

type Side = Annotated[int, Field(ge=16, le=min(SCENE_SHAPE), multiple_of=8)]


class Stage(Section):
    """Steps at one crop size, with a learning rate that runs straight from its first value to its second."""

    steps: PositiveInt
    crop: tuple[Side, Side, Side]
    batch: PositiveInt
    rate: tuple[NonNegativeFloat, NonNegativeFloat]


class Recipe(Section):
    stages: tuple[Stage, ...] = setting(..., "The U-Net's training.", min_length=1)
    judge_scenes: int = setting(..., "Scenes whose pieces train the judges.", ge=4)
    judge_steps: int = setting(..., "Steps of that training.", ge=4)
    seed: int = setting(0, "Of every random choice.", ge=0)

    @property
    def steps(self) -> int:
        return sum(stage.steps for stage in self.stages)

    def at(self, step: int) -> tuple[Stage, float]:
        """The stage that a step is in, and its learning rate."""
        for stage in self.stages:
            if step < stage.steps:
                break
            step -= stage.steps
        first, last = stage.rate
        return stage, first + (last - first) * step / stage.steps


def fine_tuning(steps: int, seed: int) -> Recipe:
    """A gentle course from a trained model, with the judges' share of the work in proportion."""
    warming = steps // 30
    stages = (
        Stage(steps=count, crop=(40, 48, 48), batch=2, rate=rate)
        for count, rate in ((warming, (0, 0.0004)), (steps - warming, (0.0004, 0)))
        if count
    )
    return Recipe(stages=tuple(stages), judge_scenes=max(steps // 5, 4), judge_steps=2 * steps + 4, seed=seed)
