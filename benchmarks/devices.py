"""Check that a GPU agrees with the CPU, and time both: python benchmarks/devices.py"""

import time

import numpy as np
import torch

import cytoloom
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.deconvolution.settings import DeconvolveSettings
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.simulation.assay.film import Film
from cytoloom.simulation.optics import PsfShape
from cytoloom.simulation.timelapse import Experiment, film


def compare(name, work, agreement):
    """The second of two calls is timed, so that compiling and loading do not count."""
    results, seconds = [], []
    for device in ("cpu", "cuda"):
        work(device)
        start = time.perf_counter()
        results.append(work(device))
        seconds.append(time.perf_counter() - start)
    print(f"| {name} | {seconds[0]:.2f} | {seconds[1]:.2f} | {agreement(*results)} |")


if not torch.cuda.is_available():
    raise SystemExit("torch finds no GPU here.")
torch.set_num_threads(2)
print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}\n")
print("| Work | Two cores, s | GPU, s | Agreement |\n|---|---|---|---|")
experiment = Experiment(frames=1, cells=250, shape=(64, 256, 256), seed=11)
voxel, image = experiment.voxel, np.tile(next(film(experiment))[0], (1, 2, 2))
psf = PsfShape().psf(voxel)
compare(
    "`deconvolve`, 64x512x512",
    lambda device: cytoloom.deconvolve(image, psf, DeconvolveSettings(device=device)),
    lambda cpu, gpu: f"Relative RMS difference {np.linalg.norm(cpu - gpu) / np.linalg.norm(cpu):.0e}",
)
for passes in (1, 4):
    compare(
        f"`segment`, 64x512x512, passes={passes}",
        lambda device, n=passes: cytoloom.segment(image, voxel, SegmentSettings(device=device, passes=n)),
        lambda cpu, gpu: (
            f"F1 {cytoloom.score_labels(cpu, gpu, voxel, 0.8)['f1']:.3f} at IoU 0.8, {cpu.max()} cells"
        ),
    )
pictures = list(Film(1))
compare(
    "`count_mosquitoes`, 300 frames of 720x480",
    lambda device: cytoloom.count_mosquitoes(pictures, MosquitoSettings(device=device)).counts["count"],
    lambda cpu, gpu: f"The same count in {(cpu == gpu).mean():.0%} of frames",
)
