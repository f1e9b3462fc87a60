"""Settings of the adapt step."""

from typing import Literal

from cytoloom.section import Section, setting

# The settings that each call in `step` uses.
LEARNING = ("stacks", "gan_steps", "seed", "device")
RENDERING = ("scenes", "seed", "device")
TUNING = ("tuning_steps", "seed", "device")


class AdaptSettings(Section):
    """Fine-tune the U-Net on simulated colonies that look like your stacks. Biofilms only."""

    method: Literal["none", "gan"] = setting(
        "none", "`gan` learns the look with a 3D cyclic GAN. With the tuning, it takes about 5 CPU-minutes."
    )
    stacks: int = setting(8, "Stacks to learn from, spread evenly over all samples and frames.", ge=1, le=64)
    gan_steps: int = setting(
        400, "Steps of the GAN's training. With 0, the fitted simulation is used as it is.", ge=0, le=10**6
    )
    scenes: int = setting(100, "Labelled stacks to render, of about 1 MB each.", ge=1, le=5000)
    tuning_steps: int = setting(250, "Steps of the U-Net's fine-tuning.", ge=1, le=10**6)
    seed: int = setting(0, "Of every random choice.", ge=0, lt=2**32)
    device: Literal["auto", "cpu", "cuda"] = setting("auto", "`auto` uses a GPU where there is one.")


def choose_stacks[T](stacks: list[T], settings: AdaptSettings) -> list[T]:
    """The stacks to learn from: the middle one of each of `settings.stacks` equal runs."""
    count = min(settings.stacks, len(stacks))
    return [stacks[(2 * run + 1) * len(stacks) // (2 * count)] for run in range(count)]
