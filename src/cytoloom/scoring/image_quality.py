"""The scores that Wang (2021, 4.3.4) sets beside SSQA. FID and BRISQUE need the `quality` extra."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from cytoloom.errors import InputError
from cytoloom.frames import Array
from cytoloom.scoring.ssqa import stretched

if TYPE_CHECKING:
    from torch import nn

# FID's own weights are on no model hub, so values differ from published ones.
FID_TITLE = "FID (torchvision's Inception v3, 768 features)"
_FID_MODEL = "inception_v3.tv_in1k"
_SMALLEST_FID_PLANE = 75


def has_quality_extra() -> bool:
    return all(map(find_spec, ("brisque", "timm", "torchmetrics")))


def signal_to_background(image: Array, labels: Array) -> float:
    """The mean in cells over the mean outside them. It falls as cells stray from their labels."""
    inside = labels > 0
    if inside.shape != image.shape or inside.all() or not inside.any():
        raise InputError("Give labels of the image's shape, with both cells and background.")
    return float(image[inside].mean() / image[~inside].mean())


def brisque(stacks: Sequence[Array]) -> Array:
    """BRISQUE of each plane of some z, y, x stacks, stretched as for SSQA. It rises with distortion."""
    planes = _planes(stacks)
    from brisque import BRISQUE

    class Judge(BRISQUE):
        # Some of brisque 0.2's features are arrays of one number, which NumPy no longer takes for floats.
        def scale_features(self, features: Array) -> Array:
            return super().scale_features(np.hstack(list(features)))

    judge = Judge()
    return np.array([judge.score(np.dstack([plane.astype(float)] * 3)) for plane in planes])


def fid(real: Sequence[Array], synthetic: Sequence[Array]) -> float:
    """The Fréchet distance between the features of two sets of stacks' planes, stretched as for SSQA.

    The network comes from Hugging Face on first use (100 MB), and sees the planes at their own size. The
    distance falls as sets grow, so compare sets of one size.
    """
    sets = _planes(real), _planes(synthetic)
    if any(len(planes) < 2 or min(min(p.shape) for p in planes) < _SMALLEST_FID_PLANE for planes in sets):
        raise InputError(
            f"FID needs two planes or more in each set, {_SMALLEST_FID_PLANE} pixels wide at least."
        )
    import torch
    from torchmetrics.image.fid import FrechetInceptionDistance

    metric = FrechetInceptionDistance(_inception(), normalize=True, input_img_size=(3, 80, 80))
    for planes, is_real in zip(sets, (True, False), strict=True):
        for plane in planes:
            metric.update(torch.from_numpy(2 * plane - 1).expand(1, 3, -1, -1), is_real)
    return float(metric.compute())


@cache
def _inception() -> nn.Module:
    import timm
    from torch import nn

    try:
        model = timm.create_model(_FID_MODEL, pretrained=True)
    except OSError as error:
        raise InputError(
            f"FID needs timm/{_FID_MODEL} from Hugging Face, which cannot be reached."
        ) from error
    names, layers = zip(*model.named_children(), strict=True)
    pooled = nn.Sequential(*layers[: names.index("Mixed_6e") + 1], nn.AdaptiveAvgPool2d(1), nn.Flatten())
    return pooled.eval().requires_grad_(False)


def _planes(stacks: Sequence[Array]) -> list[Array]:
    if not has_quality_extra():
        raise InputError(
            "FID and BRISQUE need more libraries. Install cytoloom with its extra: `.[quality]`."
        )
    if any(np.ndim(stack) != 3 for stack in stacks):
        raise InputError("Give a list of z, y, x stacks. A single plane has the shape (1, y, x).")
    return [plane for stack in stacks for plane in stretched(stack)]
