"""Settings of the reconstruct step."""

from typing import Literal

from cytoloom.section import Section, setting


class ReconstructSettings(Section):
    """Cell models, their surfaces and the colony's hull."""

    method: Literal["image_fit", "rod", "active_surface", "outline"] = setting(
        "image_fit",
        "`rod` fits a bendable spherocylinder to each label. `image_fit` then corrects its size against the "
        "image, if there is one. `active_surface` moves it to the image's edges instead (Wang 2021). "
        "`outline` follows the label, whatever its shape.",
    )
    hull_radius: float | None = setting(
        None,
        "The hull bridges gaps that a ball of this radius cannot enter. Default: two cell widths.",
        "um",
        gt=0,
    )
    edges: Literal["gradient", "ridge"] | None = setting(
        None,
        "What draws the active surface: `gradient` for filled cells, `ridge` for stained membranes. "
        "Default: judged from the image.",
    )
    shape_prior: float = setting(
        1.0, "How strongly the active surface is held to the fitted rod. Wang's has 0.", ge=0, le=100
    )
    keep_apart: bool = setting(True, "Stop each active surface halfway to its neighbours.")
