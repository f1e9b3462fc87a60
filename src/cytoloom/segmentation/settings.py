"""Settings of the segment step."""

from pathlib import Path
from typing import Literal

from cytoloom.section import setting
from cytoloom.segmentation.watershed.settings import WatershedSettings


class SegmentSettings(WatershedSettings):
    """Give each cell a label."""

    method: Literal["unet", "watershed"] = setting(
        "unet", "`unet` finds bacteria, and `watershed` cells with bright walls."
    )
    image: Literal["prepared", "deconvolved"] = setting("prepared", "Which image is segmented.")
    cell_width: float | None = setting(
        None, "U-Net: the usual cell's width. Measured in each frame if empty.", "um", ge=0.2, le=10
    )
    min_confidence: float = setting(
        0.3, "U-Net: objects less likely than this to be one whole cell are dropped.", ge=0, le=1
    )
    passes: Literal[1, 2, 4, 8] | None = setting(
        None, "U-Net: mirror images to average over. If empty, harder images get more."
    )
    decoding: Literal["pieces", "three_class"] = setting(
        "pieces", "U-Net: join pieces with learned judges, or grow each interior as Wang (2021) does."
    )
    weights: Path | None = setting(None, "U-Net: a model from `cytoloom train`. The shipped one if empty.")
    device: Literal["auto", "cpu", "cuda"] = setting("auto", "U-Net: `auto` uses a GPU where there is one.")
    tile_voxels: int | None = setting(
        None, "U-Net: voxels processed at once. Sized to the device if empty.", ge=100_000
    )
