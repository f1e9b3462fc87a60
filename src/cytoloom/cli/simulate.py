"""Film a simulated colony: image.ome.tif, and under truth/ its labels and lineage.
Or a mosquito assay: video.mp4, and under truth/ its counts and landings."""

import argparse
import math
from pathlib import Path

from cytoloom.cli.checks import check_kind, check_new_folder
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
_LIMITS: dict[str, dict[str, tuple[float, float]]] = {
    "biofilm": {"cells": (1, _MOST_CELLS), "frames": (1, 1000), "doubling": (1, 1000), "shape": (8, 4096)}
    | {"sbr": (1, 100), "tilt": (-90, 90), "voxel": (0.03, 1)},
    "mosquito": {
        "frames": (2, 100_000),
        "size": (240, 3840),
        "rate": (1, 240),
        "mosquitoes": (0, 100),
        "length": (8, 120),
    },
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add("--kind", choices=["biofilm", "mosquito"], default="biofilm")
    add("--frames", type=int, help="default: 8 of a biofilm, or 300 of a video")
    add("--seed", type=int, default=0)
    add = parser.add_argument_group("biofilm").add_argument
    add("--cells", type=int, default=40, help="in the first frame; default: %(default)s")
    add("--doubling", type=float, default=6, metavar="FRAMES", help="frames a doubling; default: %(default)s")
    add("--shape", type=int, nargs=3, default=[48, 160, 160], metavar=("Z", "Y", "X"), help="in voxels")
    add("--voxel", type=float, nargs=3, default=[0.1, 0.1, 0.1], metavar=("Z", "Y", "X"), help="in um")
    add("--strain", choices=_STRAINS, default="rods")
    add("--stain", choices=_STAINS, default="cytosol")
    add("--sbr", type=float, default=2.2, help="mean in cells over the background; default: %(default)s")
    add("--tilt", type=float, default=0, metavar="DEGREES", help="of the PSF; 31.8 for a lattice light sheet")
    add("--untidy", action="store_true", help="add uneven staining, debris, haze and fading")
    add = parser.add_argument_group("mosquito").add_argument
    add("--size", type=int, nargs=2, default=[720, 480], metavar=("WIDTH", "HEIGHT"), help="in pixels")
    add("--rate", type=float, default=30, help="frames a second; default: %(default)s")
    add("--mosquitoes", type=int, default=20, help="the most that sit at once; default: %(default)s")
    add("--length", type=float, metavar="PIXELS", help="of a mosquito; default: chosen by the seed")


def run(arguments: argparse.Namespace) -> None:
    check_new_folder(arguments.out)
    if arguments.frames is None:
        arguments.frames = 300 if arguments.kind == "mosquito" else 8
    check_kind(arguments, add_arguments)
    _check_limits(arguments)
    film, truth = _mosquitoes(arguments) if arguments.kind == "mosquito" else _colony(arguments)
    say(f"Wrote {film} and {truth}.")


def _mosquitoes(arguments: argparse.Namespace) -> tuple[Path, Path]:
    from cytoloom.io.simulated_video import write_film
    from cytoloom.simulation.assay.film import Film

    width, height = arguments.size
    if width % 2 or height % 2 or not 0.4 <= width / height <= 2.5:
        raise InputError(f"--size is {width} {height}. Give even numbers, neither over 2.5 times the other.")
    seconds = arguments.frames / arguments.rate
    film = Film(
        arguments.seed, (width, height), seconds, arguments.rate, arguments.mosquitoes, arguments.length
    )
    return write_film(arguments.out, film, arguments.rate)


def _colony(arguments: argparse.Namespace) -> tuple[Path, Path]:
    _check_size(arguments)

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
    return write_simulation(arguments.out, experiment)


def _check_limits(arguments: argparse.Namespace) -> None:
    for name, (low, high) in (_LIMITS[arguments.kind] | {"seed": (0, 2**32)}).items():
        value = getattr(arguments, name)
        parts = value if isinstance(value, list) else [] if value is None else [value]
        if not all(low <= part <= high for part in parts):
            raise InputError(f"--{name} is {value}. Give {low} to {high}.")


def _check_size(arguments: argparse.Namespace) -> None:
    if math.log2(arguments.cells) + (arguments.frames - 1) / arguments.doubling > math.log2(_MOST_CELLS):
        raise InputError(f"The colony would pass {_MOST_CELLS:,} cells. Give fewer --frames or --cells.")
    if arguments.frames * math.prod(arguments.shape) > _MOST_VOXELS:
        raise InputError(
            f"The film would pass {_MOST_VOXELS:,} voxels. Give fewer --frames or a smaller --shape."
        )
