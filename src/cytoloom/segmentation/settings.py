"""Settings of the segment step."""

from pathlib import Path
from typing import Literal

from cytoloom.section import setting
from cytoloom.segmentation.watershed.settings import WatershedSettings


class SegmentSettings(WatershedSettings):
    """Give each cell a label."""

    method: Literal["unet", "lcuts", "bact3d", "watershed"] = setting(
        "unet",
        "`unet` finds bacteria. So do `lcuts` and, if they lie in layers, `bact3d`, with no network. "
        "`watershed` finds cells with bright walls.",
    )
    plane_method: Literal["lcuts", "unet"] = setting(
        "lcuts", "What takes the place of `unet` where an image is a single plane."
    )
    image: Literal["prepared", "deconvolved"] = setting("prepared", "Which image is segmented.")
    cell_width: float | None = setting(
        None, "Bacteria: the usual cell's width. Measured in each frame if empty.", "um", ge=0.2, le=10
    )
    stain: Literal["cytosol", "membrane"] | None = setting(
        None, "LCuts and Bact-3D: whether cells are filled or hollow. Judged in each frame if empty."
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
