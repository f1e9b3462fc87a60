"""The chain of rules for video."""

from cytoloom.counting.settings import DETECTION, TRACKING
from cytoloom.pipeline.config import Config
from cytoloom.pipeline.stage import DESIGN, Stage, keys


def video_chain(config: Config) -> list[Stage]:
    # A sample's clip holds the window that applies to it.
    detection = keys("mosquito", tuple(name for name in DETECTION if name != "window"))
    landings = keys("mosquito", TRACKING)
    chain = [
        Stage(
            "watch",
            "segment",
            "sample",
            settings=detection,
            sample=("clip",),
            resources=("weights/mosquito.safetensors", "weights/hog.safetensors"),
            cached=True,
        ),
        Stage("count", "track", "sample", ("watch",), settings=(*landings, "assay.span")),
        Stage("compare", "measure", "experiment", ("count",), settings=("assay.control",), sample=DESIGN),
        Stage(
            "assay_preview",
            "report",
            "sample",
            ("watch",),
            after=("count",),
            settings=(*landings, "assay.span"),
            sample=("name",),
        ),
        Stage(
            "assay_report",
            "report",
            "experiment",
            ("compare", "assay_preview"),
            settings=("mosquito", "assay", "report"),
            resources=("report/*",),
            lists_failures=True,
        ),
    ]
    if config.assay.annotate:
        chain.append(Stage("annotate", "track", "sample", ("watch",), settings=landings))
    return chain
