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
}
