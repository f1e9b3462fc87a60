"""Library calls beside their peers."""

import numpy as np
from scipy.signal import fftconvolve

import cytoloom
from benchmarks.speed import peers
from benchmarks.speed.inputs import TISSUE_VOXEL, VOXEL, frames, size_of
from benchmarks.speed.timing import Duel, best_of, timed
from cytoloom.geometry.moments import moments_of_runs
from cytoloom.geometry.runs import encode
from cytoloom.measurement.intensity import totals
from cytoloom.reconstruction.rod_fit import fit_rods
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.simulation.optics import PsfShape

_SIGNAL, _BACKGROUND = 400, 20


def deconvolve():
    psf = PsfShape().psf(VOXEL)
    cells = np.tile(frames("colony", "labels", 1)[0] > 0, (1, 2, 1)) * np.float32(_SIGNAL)
    cytoloom.deconvolve(cells[:16, 100:132, 100:132], psf)
    for depth, height, width in ((48, 128, 128), (64, 384, 256), (61, 379, 251)):
        truth = cells[:depth, :height, :width]
        photons = fftconvolve(truth, psf, "same").clip(0) + _BACKGROUND
        image = np.random.default_rng(0).poisson(photons).astype(np.float32)
        (ours, usage), (theirs, peer) = (best_of(tool.deconvolve, image, psf) for tool in (cytoloom, peers))
        errors = [np.square(result - _BACKGROUND - truth).mean(dtype=float) for result in (ours, theirs)]
        error = np.sqrt(errors[0] / errors[1])
        yield Duel(size_of(image), usage, peer, f"{error:.2f} of its RMS error", is_accurate=error <= 1)


def tissue():
    settings = SegmentSettings(method="watershed")
    for name in ("small_dome", "dome"):
        [image] = frames(name, count=1)
        if name == "small_dome":
            cytoloom.segment(image, TISSUE_VOXEL, settings)
        usage = best_of(cytoloom.segment, image, TISSUE_VOXEL, settings)[1]
        yield Duel(size_of(image), usage, best_of(peers.segment_tissue, image, TISSUE_VOXEL)[1])


def measure():
    def shared_columns(labels, image):
        """Only what regionprops_table gives too, though the lengths here follow a curved axis."""
        runs = encode(labels)
        return fit_rods(runs, moments_of_runs(runs, VOXEL), VOXEL), totals(runs, image)

    def all_columns(labels, image):
        return cytoloom.measure(labels, VOXEL, channels={"0": image})

    [colony] = frames("colony", "labels", 1)
    for side in (1, 4):
        starts = np.arange(side**2, dtype=np.int32).reshape(side, side) * colony.max()
        labels = np.block([[(colony + start) * (colony > 0) for start in row] for row in starts])
        image = np.float32(labels) + 1
        cells = len(all_columns(labels, image).cells)
        ours = [best_of(work, labels, image)[1] for work in (shared_columns, all_columns)]
        peer = best_of(peers.measure, labels, image, VOXEL)[1]
        remark = f"with all columns, meshes and hull {peer.seconds / ours[1].seconds:.1f}x"
        yield Duel(f"{cells:,} cells", ours[0], peer, remark)


def tracking():
    for name in ("small_lineage", "lineage"):
        series = [cytoloom.LabelFrame(labels, VOXEL) for labels in frames(name, "labels")]
        corner = [cytoloom.LabelFrame(frame.labels[:, 50:110, 50:110].copy(), VOXEL) for frame in series[:3]]
        cytoloom.track(corner), peers.track(corner)
        usage, peer = (best_of(tool.track, series)[1] for tool in (cytoloom, peers))
        cells = len(np.unique(series[0].labels)) - 1
        yield Duel(f"{len(series)} frames from {cells:,} cells", usage, peer)


def peer_chain(count):
    """The peer's seconds for its quickest of `count` frames, without start-up, reading or writing."""
    psf, network = PsfShape().psf(VOXEL), peers.WangsUNet()
    return min(timed(peers.chain, image, psf, network)[1] for image in frames("colony", count=count))
