"""Simulated inputs, made once and kept in a cache folder. Their seeds had no part in training or tuning."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import tifffile

from cytoloom.io.stacks import ome_voxel, read_stack, write_stack

CACHE = Path(os.environ.get("CYTOLOOM_BENCH", "results/bench")).resolve()
VOXEL, TISSUE_VOXEL = (0.1, 0.1, 0.1), (1.0, 0.25, 0.25)


def colony(folder, **experiment):
    from cytoloom.simulation.timelapse import Experiment, film

    for frame, (raw, labels, _) in enumerate(film(Experiment(**experiment))):
        _write(folder, frame, raw, labels, VOXEL)


def mosaic(folder):
    """Sixteen copies of the stack `sixteenth`, four by four."""
    [raw] = frames("sixteenth")
    _write(folder, 0, np.tile(raw, (1, 4, 4)), None, VOXEL)


def lineage(folder, cells, count, **growth):
    """True labels alone, of a colony that drifts by 0.5 um a frame."""
    from benchmarks.colonies import simulated
    from cytoloom.simulation.colony import Strain

    for number, frame in enumerate(simulated(Strain(), cells, 9005, count, **growth)[0]):
        write_stack(folder / f"labels/t{number}.ome.tif", frame.labels, VOXEL)


def dome(folder, radius):
    from cytoloom.simulation.tissue import Dome, grow_dome, image_walls

    for number, frame in enumerate(grow_dome(2, Dome(radius_um=radius, voxel=TISSUE_VOXEL), seed=9006)):
        _write(folder, number, image_walls(frame.cells), frame.cells.labels, TISSUE_VOXEL)


def video(folder, count):
    """Ten seconds of 720 x 480, played forwards and backwards for at least `count` frames."""
    import av

    from cytoloom.io.video_writer import write_video
    from cytoloom.simulation.assay.film import Film

    pictures = list(Film(9007, seconds=10))
    there_and_back = (pictures + pictures[::-1])[:count]
    folder.mkdir()
    write_video(folder / "loop.mp4", (replace(one, time_s=n / 30) for n, one in enumerate(there_and_back)))
    with av.open(folder / "raw.mp4", "w") as whole:
        for lap in range(-(-count // len(there_and_back))):
            with av.open(folder / "loop.mp4") as loop:
                source = loop.streams.video[0]
                stream = whole.streams.video[0] if lap else whole.add_stream_from_template(source)
                ticks = round(lap * len(there_and_back) / 30 / source.time_base)
                for packet in filter(lambda packet: packet.size, loop.demux(source)):
                    packet.pts, packet.dts, packet.stream = packet.pts + ticks, packet.dts + ticks, stream
                    whole.mux(packet)


RECIPES = {
    "small_colony": (
        colony,
        {
            "frames": 100,
            "cells": 60,
            "shape": (48, 128, 128),
            "frames_a_doubling": 100,
            "drift": 0.03,
            "seed": 9001,
        },
    ),
    "colony": (
        colony,
        {"frames": 24, "cells": 400, "shape": (64, 256, 256), "frames_a_doubling": 24, "seed": 9002},
    ),
    "sixteenth": (colony, {"frames": 1, "cells": 1750, "shape": (128, 256, 256), "seed": 9003}),
    "mosaic": (mosaic, {}),
    "small_lineage": (lineage, {"cells": 300, "count": 6, "chamber": 15}),
    "lineage": (lineage, {"cells": 2000, "count": 4, "founders": 100, "chamber": 40}),
    "small_dome": (dome, {"radius": 16}),
    "dome": (dome, {"radius": 41}),
    "small_video": (video, {"count": 300}),
    "video": (video, {"count": 10_000}),
}


def made(name):
    """The input's folder. It appears only when it is complete."""
    folder, partial = CACHE / "inputs" / name, CACHE / "inputs" / f"{name}.partial"
    if not folder.exists():
        shutil.rmtree(partial, ignore_errors=True)
        partial.parent.mkdir(parents=True, exist_ok=True)
        make, options = RECIPES[name]
        make(partial, **options)
        partial.rename(folder)
    return folder


def make_all():
    for name in RECIPES:
        made(name)


def frames(name, kind="raw", count=None):
    """The first arrays of an input's `raw` or `labels`."""
    folder = made(name) / kind
    return [read_stack(folder / f"t{n}.ome.tif")[0] for n in range(count or len(list(folder.iterdir())))]


def size_of(array):
    return "x".join(map(str, array.shape))


def _write(folder, frame, raw, labels, voxel):
    # Uncompressed, as a camera writes it.
    (folder / "raw").mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(folder / f"raw/t{frame}.ome.tif", raw, metadata={"axes": "ZYX", **ome_voxel(voxel)})
    if labels is not None:
        write_stack(folder / f"labels/t{frame}.ome.tif", labels, voxel)
