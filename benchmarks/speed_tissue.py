"""Time the tissue watershed beside scikit-image's h-minima and watershed, and registration with tracking."""

import resource
import time

import numpy as np
from scipy import ndimage
from skimage.morphology import h_minima
from skimage.segmentation import watershed

from cytoloom import register, segment, track
from cytoloom.registration.settings import RegisterSettings
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.simulation.tissue import Dome, grow_dome, image_walls
from cytoloom.tracking.settings import TrackSettings

VOXEL = (1.0, 0.25, 0.25)


def seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def ours(image):
    return segment(image, VOXEL, SegmentSettings(method="watershed"))


def peer(image):
    """It is given the blur and h, which cytoloom has to find."""
    height = ndimage.gaussian_filter(image.astype(np.float32), 0.45 / np.array(VOXEL))
    return watershed(height, ndimage.label(h_minima(height, 3))[0])


def link(frames):
    return track(
        frames, register(frames, RegisterSettings(method="landmarks")), TrackSettings(method="graph")
    )


if __name__ == "__main__":
    print("| Work | Input | Seconds | scikit-image | Lead | Peak GiB of the benchmark |\n" + "|---" * 6 + "|")
    for radius in (16, 41):
        frames = [frame.cells for frame in grow_dome(2, Dome(radius_um=radius, voxel=VOXEL), seed=7)]
        image = image_walls(frames[0])
        if radius == 16:
            # Load the compiled kernels before timing.
            ours(image), link(frames)
        mine, linking = seconds(ours, image), seconds(link, frames)
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        theirs = seconds(peer, image)
        size = "x".join(map(str, image.shape))
        print(
            f"| Segment tissue | {size} | {mine:.2f} | {theirs:.2f} | {theirs / mine:.1f}x | {memory:.2f} |"
        )
        cells = len(np.unique(frames[1].labels)) - 1
        print(
            f"| Register and track a pair | {cells:,} cells | {linking:.2f} | | | {memory:.2f} |", flush=True
        )
