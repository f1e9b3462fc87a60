"""An experiment as plain library calls on arrays, timed step by step."""

import cytoloom
from benchmarks.speed.inputs import TISSUE_VOXEL, VOXEL, frames, made
from benchmarks.speed.timing import timed
from cytoloom.pipeline.config import Config
from cytoloom.simulation.optics import PsfShape


def timed_steps(settings, inputs):
    """For each input's name and frame count, each step's method and usage."""
    config = Config.model_validate(settings)

    def usages(name, count):
        found = {}

        def step(name, work):
            result, usage = timed(work)
            found[name] = getattr(getattr(config, name), "method", ""), usage
            return result

        made(name)
        (_video if config.kind == "mosquito" else _stacks)(config, name, count, step)
        return found

    # A first run pays for imports and compiling.
    name, count = inputs[0]
    usages(name, min(count, 30))
    return [usages(name, count) for name, count in inputs]


def _stacks(config, name, count, step):
    voxel = TISSUE_VOXEL if config.kind == "tissue" else VOXEL
    wanted = config.steps[: config.steps.index(config.until) + 1]

    def each(name, work, *series):
        settings = getattr(config, name)
        if name in wanted:
            return step(name, lambda: [work(*items, settings) for items in zip(*series, strict=True)])

    raw, psf = frames(name, count=count), PsfShape().psf(voxel)
    images = each("prepare", lambda image, settings: cytoloom.prepare(image, voxel, settings), raw)
    each("deconvolve", lambda image, settings: cytoloom.deconvolve(image, psf, settings), images)
    found = each("segment", lambda image, settings: cytoloom.segment(image, voxel, settings), images)
    labels = each(
        "refine",
        lambda cells, image, settings: cytoloom.refine(cells, voxel, settings, image=image),
        found,
        images,
    )
    series = [cytoloom.LabelFrame(cells, voxel) for cells in labels]
    if "register" in wanted:
        transforms = step("register", lambda: cytoloom.register(series, config.register))
    if "track" in wanted:
        step("track", lambda: cytoloom.track(series, transforms, config.track))
    shapes = each(
        "reconstruct",
        lambda cells, image, settings: cytoloom.reconstruct(cells, voxel, settings, image=image),
        labels,
        images,
    )

    def measure(cells, image, shape, settings):
        return cytoloom.measure(
            cells, voxel, settings, models=shape.models, hull=shape.hull, channels={"0": image}
        )

    each("measure", measure, labels, images, shapes)


def _video(config, name, count, step):
    from cytoloom.counting.step import count_mosquitoes
    from cytoloom.io.video import read_video

    step(
        "mosquito",
        lambda: count_mosquitoes(read_video(made(name) / "raw.mp4", range(count)), config.mosquito),
    )
