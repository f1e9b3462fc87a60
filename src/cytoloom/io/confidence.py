"""Each cell's confidence, kept beside a label file as an array indexed by label."""

from io import BytesIO
from pathlib import Path

import numpy as np

from cytoloom.frames import Array


def write_confidence(path: Path, confidence: Array | None) -> None:
    # Given a file, NumPy does not notice a full disk when it flushes.
    np.save(buffer := BytesIO(), np.zeros(0) if confidence is None else confidence, allow_pickle=False)
    path.write_bytes(buffer.getvalue())


def read_confidence(path: Path) -> Array | None:
    """None where the labels came without any."""
    confidence = np.load(path, allow_pickle=False)
    return confidence if len(confidence) else None
