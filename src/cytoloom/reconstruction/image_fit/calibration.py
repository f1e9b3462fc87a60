"""What all the cells of a frame share: the blur, the stain, and how far their labels miss their surfaces."""

from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array
from cytoloom.reconstruction.image_fit.blur import Blur
from cytoloom.reconstruction.image_fit.patch import energy
from cytoloom.reconstruction.image_fit.scene import Scene

# Only pure stains are tried: a filled cell with some light in its membrane looks just like a wider one.
_STAINS = (0.0, 1.0)
_COARSE, _FINE = np.array([-0.2, -0.1, 0, 0.1]), np.array([-0.05, 0, 0.05])


@dataclass(frozen=True)
class Calibration:
    """`mismatch` is the share of the image's detail, noise aside, that blurred rods do not explain."""

    blur: Blur
    membrane: float
    is_mixed: bool
    swelling: float
    caution: float
    mismatch: float


def calibrate(scene: Scene) -> Calibration:
    fits = []
    for membrane in _STAINS:
        scene.membrane[:] = membrane
        fits.append((*_best_swelling(scene, Blur(), _COARSE), membrane))
    misfit, swelling, blur, membrane = min(fits, key=lambda fit: fit[0])
    scene.swelling += swelling
    scene.membrane[:] = membrane

    brightness = scene.brightness
    scene.fit_stains(blur)
    is_mixed = float(np.ptp(np.quantile(scene.membrane, [0.1, 0.9]))) > 0.6
    if not is_mixed:
        scene.membrane[:], scene.brightness = membrane, brightness

    scene.fit_sizes(blur, _caution(misfit))
    misfit, swelling, blur = _best_swelling(scene, blur, _FINE)
    noise = min(scene.patch.noise / energy(scene.patch.data), misfit, 0.95)
    return Calibration(
        blur,
        float(np.mean(scene.membrane)),
        is_mixed,
        float(np.median(scene.swelling)) + swelling,
        _caution(misfit),
        (misfit - noise) / (1 - noise),
    )


def _caution(misfit: float) -> float:
    return 0.01 + 0.5 * misfit / max(1 - misfit, 0.01)


def _best_swelling(scene: Scene, blur: Blur, trials: Array) -> tuple[float, float, Blur]:
    """The least misfit over a swelling of all cells, each tried with its own best blur; and those two."""

    def attempt(swelling: float, blur: Blur) -> tuple[float, float, Blur]:
        model = scene.model(swelling)
        blur = blur.refitted(scene.patch, model)
        return scene.misfit(blur, model), swelling, blur

    attempts = [attempt(swelling, blur) for swelling in trials]
    best = int(np.argmin([misfit for misfit, _, _ in attempts]))
    middle = np.clip(best, 1, len(trials) - 2)
    around = slice(middle - 1, middle + 2)
    curve, slope, _ = np.polyfit(trials[around], [misfit for misfit, _, _ in attempts[around]], 2)
    if curve <= 0:
        return attempts[best]
    return attempt(float(np.clip(-slope / (2 * curve), trials[0], trials[-1])), attempts[best][2])
