"""What is known of a rule: everything that its result depends on.

A job runs again when anything listed for its stage changes: settings, facts about its sample and frames,
its code, or a stage that it reads. A script sees only the settings that are listed here.
"""

from dataclasses import dataclass
from typing import Literal, get_args

from cytoloom.pipeline.names import Step

# Stands for every field of a sample or a frame that says how to read its pixels.
SOURCE = "source"
DESIGN = ("name", "condition", "replicate")


@dataclass(frozen=True)
class Stage:
    """One rule, with the script of the same name."""

    name: str
    step: Step
    # One job for each batch of frames, for each sample, or for the whole experiment.
    per: Literal["batch", "sample", "experiment"]
    # Stages whose files it cannot do without.
    reads: tuple[str, ...] = ()
    # Stages that it waits for, but whose files may have been deleted since.
    after: tuple[str, ...] = ()
    # Whole sections, or single keys such as "assay.span".
    settings: tuple[str, ...] = ()
    sample: tuple[str, ...] = ()
    frame: tuple[str, ...] = ()
    # Patterns for the files in resources/ that belong to its code.
    resources: tuple[str, ...] = ()
    cached: bool = False
    # Its result is the experiment's last word, and names the samples that were left out.
    lists_failures: bool = False

    def is_reached(self, until: Step) -> bool:
        order = get_args(Step)
        return order.index(self.step) <= order.index(until)


def keys(section: str, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{section}.{name}" for name in names)
