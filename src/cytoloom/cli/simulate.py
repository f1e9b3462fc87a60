"""Film a simulated colony. Writes image.ome.tif, and under truth/ its labels and lineage."""

import argparse
from pathlib import Path

from cytoloom.cli.terminal import say
from cytoloom.errors import InputError

_STRAINS: dict[str, dict[str, float]] = {
    "rods": {},
    "curved": {"curvature": 0.3},
    "long": {"division_length": 10, "curvature": 0.05},
    "cocci": {"cocci": 1},
    "mixed": {"cocci": 0.5},
}
_STAINS: dict[str, dict[str, float]] = {
    "cytosol": {},
    "membrane": {"membrane": 1},
    "mixed": {"other_share": 0.5},
}
_MOST_CELLS = 100_000
_MOST_VOXELS = 2_000_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add("--cells", type=int, default=40, help="in the first frame; default: %(default)s")
    add("--frames", type=int, default=8, help="default: %(default)s")
    add("--doubling", type=float, default=6, metavar="FRAMES", help="frames a doubling; default: %(default)s")
    add("--shape", type=int, nargs=3, default=[48, 160, 160], metavar=("Z", "Y", "X"), help="in voxels")
    add("--voxel", type=float, nargs=3, default=[0.1, 0.1, 0.1], metavar=("Z", "Y", "X"), help="in um")
    add("--strain", choices=_STRAINS, default="rods")
    add("--stain", choices=_STAINS, default="cytosol")
    add("--sbr", type=float, default=2.2, help="mean in cells over the background; default: %(default)s")
    add("--tilt", type=float, default=0, metavar="DEGREES", help="of the PSF; 31.8 for a lattice light sheet")
    add("--untidy", action="store_true", help="add uneven staining, debris, haze and fading")
    add("--seed", type=int, default=0)


def run(arguments: argparse.Namespace) -> None:
    _check(arguments)

    from cytoloom.io.simulations import write_simulation
    from cytoloom.simulation.colony import Strain
    from cytoloom.simulation.imaging import Imaging
    from cytoloom.simulation.optics import PsfShape
    from cytoloom.simulation.staining import Clutter, Stain
    from cytoloom.simulation.timelapse import Experiment

    untidy = arguments.untidy
    uneven = {"between_cells": 0.4, "along_cell": 0.15, "mottle": 0.15, "spots": 0.2} if untidy else {}
    imaging = Imaging(
        Stain(**_STAINS[arguments.stain], **uneven),
        Clutter(debris=3, vesicles=0.5, haze=0.1, scatter=0.3, substrate=0.15) if untidy else Clutter(),
        PsfShape(tilt=arguments.tilt),
        sbr=arguments.sbr,
        fading=0.1 * untidy,
    )
    experiment = Experiment(
        frames=arguments.frames,
        cells=arguments.cells,
        shape=tuple(arguments.shape),
        voxel=tuple(arguments.voxel),
        frames_a_doubling=arguments.doubling,
        strain=Strain(**_STRAINS[arguments.strain]),
        imaging=imaging,
        seed=arguments.seed,
    )
    image, truth = write_simulation(arguments.out, experiment)
    say(f"Wrote {image} and {truth}.")


def _check(arguments: argparse.Namespace) -> None:
    import math

    if arguments.out.exists() and (arguments.out.is_file() or any(arguments.out.iterdir())):
        raise InputError(f"{arguments.out} is not empty. Give --out a new folder.")
    limits = {"cells": (1, _MOST_CELLS), "frames": (1, 1000), "doubling": (1, 1000), "shape": (8, 4096)}
    limits |= {"sbr": (1, 100), "tilt": (-90, 90), "seed": (0, 2**32)}
    for name, (low, high) in {**limits, "voxel": (0.03, 1)}.items():
        value = getattr(arguments, name)
        if not all(low <= part <= high for part in (value if isinstance(value, list) else [value])):
            raise InputError(f"--{name} is {value}. Give {low} to {high}.")
    if math.log2(arguments.cells) + (arguments.frames - 1) / arguments.doubling > math.log2(_MOST_CELLS):
        raise InputError(f"The colony would pass {_MOST_CELLS:,} cells. Give fewer --frames or --cells.")
    if arguments.frames * math.prod(arguments.shape) > _MOST_VOXELS:
        raise InputError(
            f"The film would pass {_MOST_VOXELS:,} voxels. Give fewer --frames or a smaller --shape."
        )
