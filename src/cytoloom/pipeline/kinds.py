"""A kind is a set of defaults, laid over those that each step declares."""

from typing import Any

KIND_DEFAULTS: dict[str, dict[str, dict[str, Any]]] = {
    "biofilm": {},
    "tissue": {
        "prepare": {"background": 0.0},
        "deconvolve": {"method": "none"},
        "segment": {"method": "watershed"},
        "refine": {"method": "tissue"},
        "register": {"method": "landmarks"},
        "track": {"method": "graph"},
        "reconstruct": {"method": "outline"},
        "measure": {"method": "tissue", "neighbourhood": 10.0},
    },
    "mosquito": {},
}

_FOR_VIDEO = {"mosquito", "assay"}
_FOR_STACKS = {
    *("voxel", "channels", "interval", "psf", "scene", "crop", "start", "example"),
    *("prepare", "deconvolve", "adapt", "segment", "refine", "register", "track", "reconstruct", "measure"),
}


def foreign_to(kind: str) -> set[str]:
    """The top-level keys and sections of the config that mean nothing to a kind."""
    return _FOR_STACKS if kind == "mosquito" else _FOR_VIDEO
