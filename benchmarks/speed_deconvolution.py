"""Time `cytoloom.deconvolve` beside ten iterations of scikit-image's Richardson-Lucy, and compare errors."""

import time

import numpy as np
import torch
from scipy.signal import fftconvolve
from skimage.restoration import richardson_lucy

from cytoloom import deconvolve
from cytoloom.simulation.colony import Strain, grow_colony
from cytoloom.simulation.optics import PsfShape
from cytoloom.simulation.rods import paint

VOXEL = (0.1, 0.1, 0.1)
SIGNAL, BACKGROUND = 400, 20
INNER = np.s_[10:-10, 10:-10, 10:-10]


def scene(shape, psf):
    """Colonies, and their noisy picture."""
    rods = next(grow_colony(Strain(), 200, seed=21, founders=12, chamber=11)).rods
    tile = paint(rods.moved([1, 6.4, 6.4]).thinned(0.9), (shape[0], 128, 128), VOXEL) > 0
    cells = SIGNAL * np.tile(tile, (1, 4, 3))[:, : shape[1], : shape[2]].astype(np.float32)
    photons = np.maximum(fftconvolve(cells, psf, "same"), 0) + BACKGROUND
    return cells + BACKGROUND, np.random.default_rng(0).poisson(photons).astype(np.float32)


def timed(work, *arguments, **options):
    wall, processor = time.perf_counter(), time.process_time()
    return work(*arguments, **options), time.perf_counter() - wall, time.process_time() - processor


def rms(difference):
    return np.sqrt(np.mean(np.square(difference, dtype=np.float64)))


def main():
    psf = PsfShape().psf(VOXEL)
    deconvolve(np.random.default_rng(0).random((16, 16, 16)), psf)
    print(
        f"Threads: {torch.get_num_threads()}. Errors are RMS against the true object, over scikit-image's.\n"
    )
    print("| Stack | cytoloom | scikit-image | Faster by | In CPU time | Error | Error away from the edges |")
    print("|---|---|---|---|---|---|---|")
    for shape in ((48, 128, 128), (64, 384, 256), (61, 379, 251)):
        truth, image = scene(shape, psf)
        ours, wall, processor = timed(deconvolve, image, psf)
        theirs, their_wall, their_processor = timed(richardson_lucy, image, psf, 10, clip=False)
        errors = (rms((ours - truth)[part]) / rms((theirs - truth)[part]) for part in (..., INNER))
        print(
            f"| {'x'.join(map(str, shape))} | {wall:.2f} s | {their_wall:.2f} s | {their_wall / wall:.1f}x "
            f"| {their_processor / processor:.1f}x | {' | '.join(f'{error:.3f}' for error in errors)} |"
        )


if __name__ == "__main__":
    main()
