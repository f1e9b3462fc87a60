"""Richardson-Lucy deconvolution, accelerated so that four iterations do the work of ten.

Two changes make an iteration go further. The back-projector is H*(2.5 - 1.5 |H|^2), about what two or three
plain iterations amount to for a faint object: it lifts fine detail, but unlike a Wiener filter only by a
bounded factor. And the correction is raised to a power. The last iteration is a plain one, which restores
the total intensity. Nothing is estimated from the data, so every tile is treated alike.
"""

from typing import Any

from cytoloom.deconvolution.settings import DeconvolveSettings

_LIFT = 2.5
# From 2 on, coarse structure would oscillate instead of settling.
_POWER = 1.8
_LEAST_CORRECTION = 0.05


def restore(observed: Any, estimate: Any, stack: Any, floor: float, settings: DeconvolveSettings) -> None:
    """Fill `estimate`, for a tile that wraps around smoothly and is nowhere below `floor`.

    Both are arrays of the convolver `stack`: NumPy's or torch's.
    """
    xp = stack.arrays

    def start(part: Any, projected: Any) -> Any:
        return xp.clip(projected, floor, None, out=estimate[part])

    def compare(part: Any, blurred: Any) -> Any:
        return xp.divide(observed[part], xp.clip(blurred, floor / 2, None, out=blurred), out=blurred)

    def correct(part: Any, ratio: Any) -> Any:
        xp.log(xp.clip(ratio, _LEAST_CORRECTION, None, out=ratio), out=ratio)
        ratio *= _POWER
        xp.exp(ratio, out=ratio)
        ratio *= estimate[part]
        return xp.clip(ratio, floor * 1e-6, None, out=estimate[part])

    def finish(part: Any, ratio: Any) -> None:
        estimate[part] *= xp.clip(ratio, 0, None, out=ratio)

    # From a flat start, the first iteration is a back-projection alone.
    stack.visit(lambda part, _: observed[part], read=False)
    for iteration in range(1, settings.iterations):
        stack.filter(back=True, lift=_LIFT)
        stack.visit(start if iteration == 1 else correct)
        stack.filter()
        stack.visit(compare)
    stack.filter(back=True)
    stack.visit(finish)
