"""Images and arrays as text that a page can carry."""

import base64
import io
import json
import zlib
from typing import Any

import numpy as np
from PIL import Image

from cytoloom.frames import Array


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def grey_range(image: Array) -> tuple[float, float]:
    """The values shown as black and white. Padding, which is exactly 0, does not count."""
    step = max(round((image.size / 1e6) ** (1 / 2)), 1)
    values = image[..., ::step, ::step]
    values = values[values != 0]
    low, high = np.percentile(values, [1, 99.8]) if values.size else (0, 1)
    return (float(low), float(high)) if high > low else (0.0, float(abs(high)))


def grey_picture(plane: Array, low: float, high: float) -> str:
    grey = np.clip((plane.astype(np.float32) - low) * (255 / (high - low)), 0, 255).astype(np.uint8)
    return webp(grey)


def webp(pixels: Array, quality: int = 72) -> str:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "webp", quality=quality, method=1)
    return data_uri("image/webp", buffer.getvalue())


def packed(array: Array) -> dict[str, str]:
    """An array as `unpack` in the page's script reads it."""
    content = zlib.compress(array.astype(array.dtype.newbyteorder("<")).tobytes(), 4)
    return {"type": array.dtype.name, "data": base64.b64encode(content).decode()}


def weight(data: Any) -> int:
    """Bytes that plain data takes in the page."""
    return len(json.dumps(data))
