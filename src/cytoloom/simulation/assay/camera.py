"""Light, lens, sensor and compression."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from cytoloom.frames import Array
from cytoloom.simulation.assay.paint import Size, blurred, field, filled, shaded, spread


@dataclass(frozen=True)
class Camera:
    light: Array
    glare: Array | float
    blur: float
    sharpening: float
    noise: float
    colourless: bool

    @classmethod
    def random(cls, rng: Generator, size: Size, length: float) -> Camera:
        """One that still shows a mosquito `length` pixels long."""
        gain = np.exp(field(rng, size, spread(rng, 5, 25) * length) * rng.uniform(0, 0.22))
        if rng.random() < 0.2:
            edge = field(rng, size, 12 * length) * spread(rng, 2, 20)
            gain *= 1 - np.clip(edge, 0, 1) * rng.uniform(0.1, 0.5)
        tint = np.exp(rng.normal(0, 0.07, 3)) * spread(rng, 0.55, 1.3)
        glare: Array | float = rng.uniform(0, 0.12) * (rng.random() < 0.4)
        if rng.random() < 0.12:
            glare = np.clip(field(rng, size, 6 * length) - 0.3, 0, 1)[..., None] * rng.uniform(0.05, 0.3)
        return cls(
            light=shaded(filled(size, tint), gain),
            glare=glare,
            blur=spread(rng, 0.25, 0.45 + length * 0.04),
            sharpening=rng.uniform(0.3, 1.5) * (rng.random() < 0.3),
            noise=spread(rng, 0.002, 0.03),
            colourless=rng.random() < 0.08,
        )

    def film(self, rng: Generator, picture: Array, exposure: float = 1) -> Array:
        """The picture in uint8."""
        seen = blurred(picture, self.blur) * self.light + self.glare
        if self.sharpening:
            seen = cv2.addWeighted(
                seen, 1 + self.sharpening, blurred(seen, 1 + self.blur), -self.sharpening, 0
            )
        seen += cv2.merge([rng.standard_normal(seen.shape[:2], np.float32) * self.noise] * 3)
        pixels = cv2.convertScaleAbs(np.maximum(seen, 0), alpha=255 * exposure)
        return cv2.merge([cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)] * 3) if self.colourless else pixels


def compressed(rng: Generator, pixels: Array) -> Array:
    """WebP is a video codec's key frame, and loses thin legs as H.264 does. AVI files often hold JPEG."""
    kind = rng.random()
    if kind < 0.15:
        return pixels
    suffix, key = (".webp", cv2.IMWRITE_WEBP_QUALITY) if kind < 0.45 else (".jpg", cv2.IMWRITE_JPEG_QUALITY)
    packed = cv2.imencode(suffix, pixels[..., ::-1], [key, int(spread(rng, 15, 95))])[1]
    return np.ascontiguousarray(np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))[..., ::-1])
