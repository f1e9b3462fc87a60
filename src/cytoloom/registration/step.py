"""The register step: one map for each pair of consecutive frames."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from itertools import pairwise

from cytoloom.checks import check_labels
from cytoloom.frames import Array, LabelFrame
from cytoloom.registration.settings import RegisterSettings
from cytoloom.registration.transform import Transform
from cytoloom.section import method_names

METHODS = {name: f"cytoloom.registration.methods.{name}" for name in method_names(RegisterSettings)}


def register(
    frames: Sequence[LabelFrame],
    settings: RegisterSettings | None = None,
    *,
    parents: Mapping[int, Array] | None = None,
) -> list[Transform]:
    """Map each frame's micrometres onto the next frame's. Frames may differ in shape and voxel size.

    `parents[t]` holds known rows of (label in frame t, its parent in frame t - 1), which serve as landmarks:
    the semi-automated registration of Mkrtchyan (2017), section 3.3.2.

    >>> transforms = register(frames, RegisterSettings(method="landmarks"))  # doctest: +SKIP
    """
    settings = settings or RegisterSettings()
    if settings.method == "none" or len(frames) < 2:
        return [Transform() for _ in range(len(frames) - 1)]
    method = import_module(METHODS[settings.method])

    def describe(frame: LabelFrame) -> object:
        check_labels(frame.labels, frame.voxel)
        return method.describe(frame)

    transforms = []
    earlier = describe(frames[0])
    for index in range(1, len(frames)):
        later = describe(frames[index])
        transforms.append(method.align(earlier, later, settings, (parents or {}).get(index)))
        earlier = later
    return transforms


def registration_flags(transforms: Sequence[Transform], numbers: Sequence[int]) -> list[str]:
    """One sentence for each pair that could not be registered, given the frames' numbers."""
    return [
        f"Frames {earlier} and {later} could not be registered and are left unlinked: {transform.failure}."
        for (earlier, later), transform in zip(pairwise(numbers), transforms, strict=True)
        if transform.failed
    ]
