"""Time `cytoloom inspect`, and reading every time point beside bare tifffile, with peak memory.

Usage: python benchmarks/speed_reading.py [GIGABYTES]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile

from cytoloom.io.plan import plan_samples
from cytoloom.io.row import SampleRow
from cytoloom.io.samples import read_frames

SHAPE = (64, 512, 512)
DIALECTS = {
    "OME": {"ome": True, "bigtiff": True},
    "ImageJ": {"imagej": True, "truncate": True},
    "OME, deflated": {"ome": True, "bigtiff": True, "compression": "zlib"},
}


def write(path, frames, options):
    plane = np.random.default_rng(0).poisson(200, SHAPE[1:]).astype(np.uint16)
    planes = (plane for _ in range(frames * SHAPE[0]))
    tifffile.imwrite(
        path, planes, shape=(frames, *SHAPE), dtype=plane.dtype, metadata={"axes": "TZYX"}, **options
    )


def bare(path, frames):
    with tifffile.TiffFile(path) as file:
        series, size = file.series[0], np.prod(SHAPE)
        for frame in range(frames):
            if series.is_truncated:
                yield file.filehandle.read_array(series.dtype, size, series.dataoffset + 2 * size * frame)
            else:
                yield series.asarray(key=slice(frame * SHAPE[0], (frame + 1) * SHAPE[0]))


def seconds_to_read(read, *arguments):
    """The least processor time of two passes."""
    times = []
    for _ in range(2):
        start = time.process_time()
        for _ in read(*arguments):
            pass
        times.append(time.process_time() - start)
    return min(times)


def seconds_to_inspect(path):
    """Processor time, start-up included."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "cytoloom", "inspect", path], check=True, stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(gigabytes):
    print("| File | inspect | Reading | tifffile | Ratio | Peak memory |\n|---|---|---|---|---|---|")
    for name, options in DIALECTS.items():
        many = round(gigabytes * 1e9 / 2 / np.prod(SHAPE))
        for frames in (2,) if "compression" in options else (2, many):
            with tempfile.TemporaryDirectory() as folder:
                write(path := Path(folder) / "film.tif", frames, options)
                [sample] = plan_samples([SampleRow(path=path, voxel=(0.1, 0.1, 0.1))]).samples
                ours, theirs = (
                    seconds_to_read(read_frames, sample.frames),
                    seconds_to_read(bare, path, frames),
                )
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                print(
                    f"| {name}, {path.stat().st_size / 1e9:.2f} GB | {seconds_to_inspect(path):.2f} s "
                    f"| {ours:.3f} s | {theirs:.3f} s | {ours / theirs:.2f} | {peak:.0f} MiB |"
                )


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1)
