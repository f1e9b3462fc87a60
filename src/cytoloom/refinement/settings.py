"""Settings of the refine step."""

from typing import Literal

from cytoloom.section import Section, setting


class RefineSettings(Section):
    """Mend a segmentation: split merged cells, join broken ones and drop clutter."""

    method: Literal["mlcuts", "refined_lcuts", "tissue", "none"] = setting(
        "mlcuts",
        "mlcuts for rods and cocci, or its forerunner refined_lcuts, which only splits; tissue for walled "
        "cells; or none to keep the labels.",
    )
    mode: Literal["sequential", "automatic", "split", "merge"] = setting(
        "sequential",
        "sequential merges, splits and merges again; automatic splits the large suspects and merges the "
        "small; split and merge do only that.",
    )
    cell_width: float | None = setting(None, "Width of a typical cell. Measured if not set.", "um", gt=0)
    min_volume: float | None = setting(
        None,
        "Smaller objects are dropped. If not set, a tenth of a sphere as wide as a typical cell.",
        "um3",
        ge=0,
    )
    max_variation: float = setting(
        1.1, "Drop small, dim objects whose intensity has a greater coefficient of variation.", gt=0
    )
    trusted_confidence: float = setting(
        0.9, "Cells that the U-Net gives at least this confidence are left as they are.", ge=0, le=1
    )
