"""The chain of rules, and everything that each rule's result depends on.

A job runs again when anything listed for its stage changes: settings, facts about its sample and frames,
its code, or a stage that it reads. A script sees only the settings that are listed here.
"""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from cytoloom.pipeline.config import Config
from cytoloom.pipeline.names import Step

# Stands for every field of a sample or a frame that says how to read its pixels.
SOURCE = "source"


@dataclass(frozen=True)
class Stage:
    """One rule, with the script of the same name."""

    name: str
    step: Step
    # One job for each batch of frames, for each sample, or for the whole experiment.
    per: Literal["batch", "sample", "experiment"]
    # Stages whose files it cannot do without.
    reads: tuple[str, ...] = ()
    # Stages that it waits for, but whose files may have been deleted since.
    after: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    sample: tuple[str, ...] = ()
    frame: tuple[str, ...] = ()
    # A folder of resources/ that belongs to its code.
    resources: str | None = None
    cached: bool = False


def stages_of(config: Config) -> dict[str, Stage]:
    """The stages that this config calls for, up to the report, in order."""
    from_labels = config.start in ("mask", "labels")
    source = (SOURCE,) if from_labels else ()
    seen_by_segment = ("deconvolve",) if config.segment.image == "deconvolved" else ()
    # Deconvolution is not linear, so rods are fitted to raw images only.
    seen_by_surface = {
        "image_fit": ("prepare",) if config.start == "raw" else (),
        "active_surface": ("prepare", "deconvolve"),
    }.get(config.reconstruct.method, ())
    image_steps = ("prepare", "deconvolve", "segment", "refine")
    chain = [
        Stage("prepare", "prepare", "batch", settings=("prepare",), sample=(SOURCE,), frame=(SOURCE,)),
        Stage(
            "deconvolve",
            "deconvolve",
            "batch",
            ("prepare",),
            settings=("deconvolve", "prepare"),
            sample=("psf", "optics", "skew"),
            cached=True,
        ),
        Stage(
            "segment",
            "segment",
            "batch",
            ("prepare", *seen_by_segment),
            settings=("segment",),
            resources="weights" if config.segment.method == "unet" and not config.segment.weights else None,
            cached=True,
        ),
        Stage(
            "refine",
            "refine",
            "batch",
            ("prepare", "segment"),
            settings=("start",) if config.start == "labels" else ("start", "refine"),
            sample=source,
            frame=(*source, "corrected"),
            cached=True,
        ),
        Stage(
            "register",
            "register",
            "sample",
            ("refine",),
            settings=("register",),
            frame=("parents", "z_correction"),
        ),
        Stage(
            "track",
            "track",
            "sample",
            ("refine", "register"),
            settings=("start", "track"),
            frame=("corrected", "parents"),
        ),
        Stage("align", "track", "sample", ("prepare", "register", "track")),
        Stage("reconstruct", "reconstruct", "batch", ("track", *seen_by_surface), settings=("reconstruct",)),
        Stage(
            "measure",
            "measure",
            "batch",
            ("prepare", "track", "reconstruct"),
            settings=("measure",),
            sample=("channel_names", "chosen"),
        ),
        Stage(
            "tabulate",
            "measure",
            "sample",
            ("register", "track", "measure"),
            settings=("measure",),
            sample=("name", "condition", "replicate"),
            frame=("time_min",),
        ),
        Stage("export", "measure", "sample", ("track", "tabulate"), settings=("kind",)),
        Stage(
            "combine",
            "measure",
            "experiment",
            ("tabulate",),
            settings=("measure",),
            sample=("name", "condition", "replicate"),
        ),
        Stage(
            "preview",
            "report",
            "sample",
            ("prepare", "register", "track", "tabulate"),
            after=(*image_steps, "reconstruct", "measure"),
            settings=("kind", "report"),
            sample=("flags", "estimates"),
        ),
        Stage(
            "report",
            "report",
            "experiment",
            ("combine", "preview"),
            after=("export",),
            settings=("report",),
            resources="report",
        ),
    ]
    if config.until in ("segment", "refine", "register"):
        # Tracking writes labels/. A run that stops short of it leaves the latest labels there.
        chain.append(
            Stage("publish", config.until, "sample", ("segment" if config.until == "segment" else "refine",))
        )
    wanted = {
        s.name: s for s in chain if s.step in config.steps and (s.name != "align" or config.register.aligned)
    }
    return {
        name: replace(
            stage,
            reads=tuple(other for other in stage.reads if other in wanted),
            after=tuple(other for other in stage.after if other in wanted and other not in stage.reads),
        )
        for name, stage in wanted.items()
    }


def is_reached(stage: Stage, until: Step) -> bool:
    order = get_args(Step)
    return order.index(stage.step) <= order.index(until)
