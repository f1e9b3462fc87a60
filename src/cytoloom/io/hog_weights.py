"""The softmax classifier of `mosquito.method=hog`, as a safetensors file."""

from pathlib import Path
from typing import NamedTuple

from safetensors.numpy import load_file, save

from cytoloom.frames import Array
from cytoloom.locations import bundled


class Classifier(NamedTuple):
    weights: Array  # heading, window's row, window's column, channel
    bias: Array  # heading


def read_classifier() -> Classifier:
    return Classifier(**load_file(bundled("resources") / "weights" / "hog.safetensors"))


def write_classifier(path: Path, classifier: Classifier) -> None:
    path.write_bytes(save(classifier._asdict()))
