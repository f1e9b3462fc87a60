"""Test stacks for the biofilm segmenter. They are imaged as Wang (2021, 3.2.1) describes, from point emitters
through the measured PSF, and so share no rendering code and no PSF with the training data."""

import numpy as np
import pandas as pd
import tifffile
from scipy import ndimage, signal

from cytoloom.geometry.rods import paint, straight_rods
from cytoloom.simulation.colony import Strain, grow_colony

VOXEL = (0.1, 0.1, 0.1)


def tilted_psf(data):
    psf = np.pad(tifffile.imread(data / "biofilm/psf_488.tif"), [(0, 0), (0, 0), (8, 8)])
    return ndimage.rotate(psf, 31.8, axes=(0, 2), reshape=False, order=1)


def image(rods, shape, psf, membrane, sbr, rng, emitters):
    """Poisson and read noise over a background of 200 counts. `emitters` bounds a cell's fluorophores."""
    cell = np.repeat(np.arange(len(rods.label)), rng.integers(*emitters, len(rods.label)))
    start, radius = rods.axis[cell, 0], rods.radius[cell, None]
    span = rods.axis[cell, -1] - start
    length = np.linalg.norm(span, axis=1, keepdims=True)
    direction = span / length.clip(1e-9)
    outward = rng.normal(size=(len(cell), 3))
    along = (outward * direction).sum(axis=1, keepdims=True)
    in_cap = rng.random((len(cell), 1)) * (length + radius * (2 if membrane else 4 / 3)) > length
    outward -= ~in_cap * along * direction
    outward *= radius / np.linalg.norm(outward, axis=1, keepdims=True)
    if not membrane:
        outward *= rng.random((len(cell), 1)) ** np.where(in_cap, 1 / 3, 1 / 2)
    points = start + span * np.where(in_cap, along > 0, rng.random((len(cell), 1))) + outward
    light, _ = np.histogramdd(points / VOXEL, [np.arange(n + 1) - 0.5 for n in shape])
    light = signal.fftconvolve(light.astype(np.float32), psf, mode="same").clip(0)
    labels = paint(rods, shape, VOXEL)
    photons = 200 + light * 200 * (sbr - 1) / light[labels > 0].mean()
    return (rng.poisson(photons) + rng.normal(0, 3, shape)).round().astype(np.uint16), labels


def local_density(labels):
    """As in BCM3D: the share of cell voxels in the ten densest tiles of 8 x 64 x 64 voxels."""
    share = ndimage.uniform_filter((labels > 0).astype(np.float32), (8, 64, 64), mode="constant")
    return np.sort(share[4::8, 32::32, 32::32], axis=None)[-10:].mean()


def dense_colony(density, seed):
    """About 250 rods, thinned until their local density is the one asked for."""
    shape = (72, 144, 144)
    rods = next(grow_colony(Strain(width=0.9), 250, seed, founders=12, chamber=13)).rods.moved(
        [0.5, 7.2, 7.2]
    )
    for _ in range(3):
        rods = rods.thinned(np.sqrt(density / local_density(paint(rods, shape, VOXEL))))
    return rods, shape


def cellmodeller_layout(data, number):
    table = pd.read_csv(data / f"biofilm/layout_{number}.csv")
    centre, direction = table[["z_um", "y_um", "x_um"]], table[["dir_z", "dir_y", "dir_x"]]
    columns = (table["id"], centre, direction, table["length_um"], table["radius_um"])
    rods = straight_rods(*(column.to_numpy() for column in columns))
    rods = rods.moved(1 - rods.axis.min(axis=(0, 1)))
    return rods, tuple(np.ceil((rods.axis.max(axis=(0, 1)) + 1) / VOXEL).astype(int))


def axes_score(labels, data):
    """TP, FP and FN against the traced axes of myxo.tif, as docs/segmentation.md defines them."""
    traces = pd.read_csv(data / "biofilm/myxo_axes.csv")
    points = np.minimum(
        (traces[["z_um", "y_um", "x_um"]].to_numpy() / VOXEL).round(), np.array(labels.shape) - 1
    )
    points = points.astype(int).clip(0)
    held = np.zeros(labels.max() + 1, int)
    for _, under in pd.Series(labels[*points.T]).groupby(traces["cell"]):
        counts = np.bincount(under)
        held[counts.argmax()] += 2 * counts.max() > len(under)
    away = np.ones(labels.shape, bool)
    away[*points.T] = False
    near = np.bincount(labels.ravel(), (ndimage.distance_transform_edt(away, VOXEL) <= 1).ravel())
    size = np.bincount(labels.ravel())
    true = (held == 1)[1:].sum()
    false = ((held > 1) | ((held == 0) & (size >= 100) & (2 * near > size)))[1:].sum()
    return int(true), int(false), int(traces["cell"].nunique() - true)
