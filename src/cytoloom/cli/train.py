"""Train the U-Net. With a PSF, a cell shape or labels, fine-tune the shipped model (about 15 CPU-minutes);
with none, train it anew (about two CPU-hours). After an interruption, the same command resumes.
With --kind mosquito, fine-tune the mosquito detector on frames that you marked."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from cytoloom.cli.checks import check_kind
from cytoloom.cli.terminal import say
from cytoloom.errors import InputError
from cytoloom.locations import bundled

if TYPE_CHECKING:
    from cytoloom.training.course import Course
    from cytoloom.training.material import Material

_STEPS_A_CHECKPOINT = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="FILE", help="the weights to write")
    add("--kind", choices=["biofilm", "mosquito"], default="biofilm")
    add("--from", dest="start", type=Path, metavar="FILE", help="fine-tune this model, not the shipped one")
    add("--device", choices=["auto", "cpu", "cuda"], default="auto")
    add = parser.add_argument_group("biofilm").add_argument
    add("--psf", type=Path, metavar="FILE", help="your microscope's PSF, lying as it does in your stacks")
    add("--cell-size", type=float, nargs=2, metavar=("LENGTH", "WIDTH"), help="of your usual cell, in um")
    add(
        "--labelled",
        type=Path,
        nargs=2,
        action="append",
        default=[],
        metavar=("IMAGE", "LABELS"),
        help="a stack, and a file or folder of labels for some of its frames; may be repeated",
    )
    add("--voxel", nargs=3, metavar=("Z", "Y", "X"), help="in um, where a file does not say")
    add("--channel", action="append", help="the channel of IMAGE that was labelled, by name or from 0")
    add("--recipe", type=Path, metavar="FILE", help="steps and rates; default: a shipped recipe")
    add = parser.add_argument_group("mosquito").add_argument
    add(
        "--marked",
        type=Path,
        nargs=2,
        action="append",
        default=[],
        metavar=("FRAMES", "POINTS"),
        help="a video or a folder from `cytoloom frames`, and a table of points in it; may be repeated",
    )
    add("--steps", type=int, metavar="N", help="steps of training; default: those of the shipped recipe")
    add("--anew", action="store_true", help="start from nothing, on rendered pictures; it takes hours")


def run(arguments: argparse.Namespace) -> None:
    check_kind(arguments, add_arguments)
    if arguments.out.exists():
        raise InputError(f"{arguments.out} exists already. Give --out a new file name.")
    if arguments.kind == "mosquito":
        from cytoloom.cli.train_detector import train_detector

        train_detector(arguments)
    else:
        _train_unet(arguments)


def _train_unet(arguments: argparse.Namespace) -> None:
    from cytoloom.io.checkpoints import read_checkpoint
    from cytoloom.io.training import read_recipe
    from cytoloom.segmentation.unet.model import read_model, write_model

    out: Path = arguments.out
    tuning = any([arguments.psf, arguments.cell_size, arguments.labelled, arguments.start])
    recipe = read_recipe(
        arguments.recipe
        or bundled("resources") / "weights" / ("fine_tuning.yaml" if tuning else "biofilm.yaml")
    )
    start = read_model(arguments.start) if tuning else None
    material = _material(arguments)

    from cytoloom.devices import choose_device
    from cytoloom.training.course import Course

    course = Course(recipe, material, choose_device(arguments.device), start)
    checkpoint = out.with_name(f"{out.name}.checkpoint")
    identity = f"{recipe.model_dump_json()} {material.fingerprint()} {tuning} {arguments.start}"
    if checkpoint.exists():
        course.trainer.restore(read_checkpoint(checkpoint, identity))
        say(f"Resuming at step {course.trainer.steps}.")
    _train(course, recipe.steps, checkpoint, identity)
    say("Training the judges of the network's pieces.")
    write_model(out, course.finish(), recipe.model_dump_json())
    checkpoint.unlink()
    say(f"Wrote {out}. Use it with --set segment.weights={out}")


def _train(course: Course, steps: int, checkpoint: Path, identity: str) -> None:
    from statistics import fmean

    from cytoloom.io.checkpoints import write_checkpoint

    # Written at once, so that a folder that cannot be written to is found before the work is done.
    write_checkpoint(checkpoint, identity, course.trainer.state())
    losses = []
    for loss in course.steps():
        losses.append(loss)
        done = course.trainer.steps
        if done % _STEPS_A_CHECKPOINT == 0 or done == steps:
            write_checkpoint(checkpoint, identity, course.trainer.state())
            say(f"Step {done} of {steps}: loss {fmean(losses):.3f}")
            losses = []


def _material(arguments: argparse.Namespace) -> Material:
    from cytoloom.deconvolution.psf import choose_psf
    from cytoloom.deconvolution.settings import DeconvolveSettings
    from cytoloom.io.images import blamed_on
    from cytoloom.io.row import SampleRow
    from cytoloom.io.training import read_bead, read_labelled
    from cytoloom.segmentation.unet.grid import model_step
    from cytoloom.segmentation.unet.network import MODEL_VOXEL
    from cytoloom.training.material import Material, labelled_scene

    length, width = arguments.cell_size or (None, None)
    if (
        length is not None
        and width is not None
        and not (0.2 <= width <= 10 and width <= length <= 15 * width)
    ):
        raise InputError(
            f"--cell-size {length:g} {width:g}: give the length, then a width of 0.2 to 10 um. "
            "The length is 1 to 15 times the width."
        )
    options = {"path": Path(), "voxel": arguments.voxel, "channels": arguments.channel}
    row = SampleRow.parse(options, "The command line")
    psf = None
    if arguments.psf:
        bead, step = read_bead(arguments.psf, row.voxel), model_step(width, MODEL_VOXEL)
        with blamed_on(arguments.psf):
            psf = choose_psf((step, step, step), DeconvolveSettings(), bead).image
    scenes = []
    for image, labels in arguments.labelled:
        for file, *frame in read_labelled(row.model_copy(update={"path": image, "labels": labels})):
            with blamed_on(file):
                scenes.append(labelled_scene(*frame))  # type: ignore[arg-type]
    return Material(psf, length / width if length and width else None, tuple(scenes))
