"""A methods paragraph for the steps and settings of one run."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from cytoloom.reporting.estimates import typed
from cytoloom.reporting.results import RunRecord

# By step and method. Braces name that step's settings.
_SENTENCES = {
    ("deconvolve", "richardson_lucy"): (
        "Stacks were deconvolved with {iterations} iterations of accelerated Richardson-Lucy."
    ),
    ("adapt", "gan"): (
        "The U-Net was fine-tuned on simulated colonies, given the look of these stacks by a 3D cyclic GAN "
        "(after Wang 2021)."
    ),
    ("segment", "lcuts"): (
        "Cells were segmented by linear clustering of their ridges (LCuts, after Wang 2021)."
    ),
    ("segment", "bact3d"): "Cells were segmented layer by layer with level sets (Bact-3D, after Wang 2021).",
    ("segment", "unet"): "Cells were segmented in the {image} images with a 3D U-Net.",
    ("segment", "unet_and_lcuts"): (
        "Stacks were segmented with a 3D U-Net, and single planes with LCuts (after Wang 2021)."
    ),
    ("segment", "watershed"): "Cells were segmented by an h-minima watershed (after Mkrtchyan 2017).",
    ("refine", "mlcuts"): "Merged and broken cells were mended with m-LCuts (after Wang 2021).",
    ("refine", "refined_lcuts"): "Merged cells were split with refined LCuts (after Wang 2021).",
    ("refine", "tissue"): "Fragments were merged, and the space outside the tissue was removed.",
    ("register", "drift"): "Drift between frames was corrected.",
    ("register", "landmarks"): (
        "Frames were registered with {model} maps fitted to landmarks from local cell graphs "
        "(after Mkrtchyan 2017)."
    ),
    ("register", "mutual_information"): "Frames were registered by mutual information.",
    ("track", "rods"): "Cells were linked from frame to frame, with their divisions.",
    ("track", "graph"): "Cells and divisions were tracked by local graph matching (after Mkrtchyan 2017).",
    ("reconstruct", "rod"): "A bendable spherocylinder was fitted to each cell.",
    ("reconstruct", "image_fit"): (
        "A bendable spherocylinder was fitted to each cell, and its size was refined against the image."
    ),
    ("reconstruct", "active_surface"): (
        "A bendable spherocylinder was fitted to each cell and refined with an active surface "
        "(after Wang 2021)."
    ),
    ("reconstruct", "outline"): "Each cell's surface was taken from its label.",
    ("measure", "biofilm"): (
        "Heights and tilts were measured from the substrate plane, and density and nematic order within "
        "{neighbourhood} µm of each cell."
    ),
    ("measure", "plane"): "Density and nematic order were measured within {neighbourhood} µm of each cell.",
    ("measure", "tissue"): "Layers, neighbours and wall areas were measured from the contacts between cells.",
}


def methods_paragraph(
    run: RunRecord, time_lapse: bool, corrected: bool, compared: bool, planes: Collection[bool] = ()
) -> str:
    """`planes` says of each sample whether its images are single planes."""
    sentences = [f"Images were analysed with cytoloom {run.versions.get('cytoloom', '')}".strip() + "."]
    flat = bool(planes) and all(planes)
    if "segment" not in run.steps:
        sentences.append("The segmentation was supplied.")
    elif run.settings.get("prepare", {}).get("background") != 0:
        sentences.append("The background was subtracted.")
    for step in run.steps:
        section = run.settings.get(step, {})
        method = section.get("method", "none")
        if method == "image_fit" and ("prepare" not in run.steps or flat):
            method = "rod"
        if method == "unet" and any(planes) and section.get("plane_method") == "lcuts":
            method = "lcuts" if flat else "unet_and_lcuts"
        if method == "biofilm" and flat:
            method = "plane"
        if method == "none" or (step in ("register", "track") and not time_lapse):
            continue
        sentence = _SENTENCES.get((step, method), f"The {step} step used the method {{method}}.")
        sentences.append(sentence.format_map({key: typed(value) for key, value in section.items()}))
    if corrected:
        sentences.append("In some frames, labels corrected outside cytoloom replaced the automatic ones.")
    sentences.append("Cells cut by the edge of the field were left out of the distributions.")
    if compared:
        sentences.append("Conditions were compared at matched times, with the replicate as the unit.")
    return " ".join(sentences)


def flat_settings(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each setting's `--set` key and value."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flat_settings(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", "automatic" if value is None else typed(value)
