"""The scores of two images of one shape that Wang (2021, 4.3.3) compares with SSQA."""

import numpy as np
from scipy import signal
from skimage import metrics

from cytoloom.frames import Array


def similarities(first: Array, second: Array) -> dict[str, float]:
    """The images run from 0 to 1. MI is normalised to lie between 1 and 2, as her values do."""
    centred = [image - image.mean() for image in (first, second)]
    spread = np.linalg.norm(centred[0]) * np.linalg.norm(centred[1])
    return {
        "NRMSE": np.sqrt(metrics.mean_squared_error(first, second)) / (np.ptp([first, second]) or 1),
        "max(NCC)": signal.correlate(*centred).max() / (spread or 1),
        "SSIM": metrics.structural_similarity(first, second, data_range=1),
        "MI": metrics.normalized_mutual_information(first, second),
    }
