"""`cytoloom train --kind mosquito`."""

from argparse import Namespace
from statistics import fmean
from tempfile import TemporaryFile

from cytoloom.cli.terminal import say
from cytoloom.counting.network import read_model, write_model
from cytoloom.errors import InputError
from cytoloom.io.marks import read_marked

_MOST_STEPS = 1_000_000
_STEPS_A_LINE = 50


def train_detector(arguments: Namespace) -> None:
    _check(arguments)
    marked = [frame for source, points in arguments.marked for frame in read_marked(source, points)]
    start = None if arguments.anew else read_model(arguments.start)
    # A folder that cannot be written to is found before the work is done.
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=arguments.out.parent).close()
    material = f"{sum(len(points) for _, points in marked)} marks in {len(marked)} frames"
    say(f"Training on rendered pictures and {material}.")

    from cytoloom.devices import choose_device
    from cytoloom.training.mosquito.course import train

    losses: list[float] = []

    def report(step: int, steps: int, loss: float) -> None:
        losses.append(loss)
        if step % _STEPS_A_LINE == 0 or step == steps:
            say(f"Step {step} of {steps}: loss {fmean(losses):.3f}")
            losses.clear()

    model = train(marked, start, arguments.steps, choose_device(arguments.device), report)
    write_model(arguments.out, model, f"{'Trained anew' if arguments.anew else 'Fine-tuned'} with {material}")
    say(f"Wrote {arguments.out}. Use it with --set mosquito.weights={arguments.out}")


def _check(arguments: Namespace) -> None:
    if not (arguments.marked or arguments.anew):
        raise InputError("Give --marked FRAMES POINTS to fine-tune, or --anew to train from nothing.")
    if arguments.anew and arguments.start:
        raise InputError("--anew starts from nothing, and --from from a model. Give one of them.")
    if arguments.steps is not None and not 1 <= arguments.steps <= _MOST_STEPS:
        raise InputError(f"--steps is {arguments.steps}. Give 1 to {_MOST_STEPS:,}.")
