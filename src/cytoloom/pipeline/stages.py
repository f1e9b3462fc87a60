"""The chain of rules for each config, with everything that each rule's result depends on."""

from dataclasses import replace

from cytoloom.adaptation.settings import LEARNING, RENDERING, TUNING
from cytoloom.pipeline.config import Config
from cytoloom.pipeline.stage import DESIGN, SOURCE, Stage, keys
from cytoloom.pipeline.video_stages import video_chain


def stages_of(config: Config) -> dict[str, Stage]:
    """The stages that this config calls for, up to the report, in order."""
    chain = video_chain(config) if config.kind == "mosquito" else _to_labels(config) + _from_labels(config)
    wanted = {stage.name: stage for stage in chain if stage.step in config.steps}
    return {
        name: replace(
            stage,
            reads=tuple(other for other in stage.reads if other in wanted),
            after=tuple(other for other in stage.after if other in wanted and other not in stage.reads),
        )
        for name, stage in wanted.items()
    }


def _to_labels(config: Config) -> list[Stage]:
    source = (SOURCE,) if config.start in ("mask", "labels") else ()
    images = ("prepare", "deconvolve") if config.segment.image == "deconvolved" else ("prepare",)
    shipped = ("weights/biofilm.safetensors",) if config.uses_unet and not config.segment.weights else ()
    return [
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
            "learn",
            "adapt",
            "experiment",
            images,
            settings=(*keys("adapt", LEARNING), "segment"),
            resources=shipped,
            cached=True,
        ),
        Stage("render", "adapt", "experiment", ("learn",), settings=keys("adapt", RENDERING), cached=True),
        Stage(
            "tune",
            "adapt",
            "experiment",
            ("render",),
            settings=(*keys("adapt", TUNING), "segment.weights"),
            cached=True,
        ),
        Stage(
            "segment",
            "segment",
            "batch",
            (*images, "tune"),
            settings=("segment",),
            resources=shipped,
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
    ]


def _from_labels(config: Config) -> list[Stage]:
    # Deconvolution is not linear, so rods are fitted to raw images only.
    seen_by_surface = {
        "image_fit": ("prepare",) if config.start == "raw" else (),
        "active_surface": ("prepare", "deconvolve"),
    }.get(config.reconstruct.method, ())
    image_stages = ("prepare", "deconvolve", "learn", "segment", "refine")
    chain = [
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
            sample=DESIGN,
            frame=("time_min",),
        ),
        Stage("export", "measure", "sample", ("track", "tabulate"), settings=("kind",)),
        Stage("combine", "measure", "experiment", ("tabulate",), settings=("measure",), sample=DESIGN),
        Stage(
            "preview",
            "report",
            "sample",
            ("prepare", "register", "track", "tabulate"),
            after=(*image_stages, "reconstruct", "measure"),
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
            resources=("report/*",),
            lists_failures=True,
        ),
    ]
    if config.register.aligned:
        chain.append(Stage("align", "track", "sample", ("prepare", "register", "track")))
    if config.until in ("segment", "refine", "register"):
        # Tracking writes labels/. A run that stops short of it leaves the latest labels there.
        chain.append(
            Stage("publish", config.until, "sample", ("segment" if config.until == "segment" else "refine",))
        )
    return chain
