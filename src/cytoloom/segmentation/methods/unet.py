"""Segment bacteria with the U-Net."""

import math
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from cytoloom.devices import choose_device
from cytoloom.frames import Array, Voxel
from cytoloom.segmentation.result import ONLY_NOISE, Segmentation
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.segmentation.unet import network
from cytoloom.segmentation.unet.contrast import Contrast
from cytoloom.segmentation.unet.grid import Grid
from cytoloom.segmentation.unet.joining import join
from cytoloom.segmentation.unet.model import Model, read_model
from cytoloom.segmentation.unet.noise import is_noise, within_noise
from cytoloom.segmentation.unet.pieces import cut_pieces
from cytoloom.segmentation.unet.prediction import CHANCE, Prediction, Predictor
from cytoloom.segmentation.unet.survey import brightest_part, survey

_DOUBTFUL = 0.7
_MUCH_ENLARGED = 3
# Mirror images to average over, by the least clarity: averaging pays only where the network is unsure.
_PASSES = ((0.48, 1), (0.44, 2), (0.01, 4), (0, 1))
_GREY = (255 * CHANCE).astype(np.uint8)


def segment(image: Array, voxel: Voxel, settings: SegmentSettings) -> Segmentation:
    probe = brightest_part(image, voxel)
    if is_noise(probe, voxel):
        nothing = np.zeros(image.shape, np.int32)
        return Segmentation(nothing, np.zeros(1), nothing.astype(np.uint8), flags=[ONLY_NOISE])
    written = settings.weights.stat().st_mtime_ns if settings.weights and settings.weights.exists() else 0
    model, predictor = _loaded(settings.weights, written, settings.device, settings.tile_voxels)
    is_given = settings.cell_width and settings.passes
    clarity, measured_width = (0.0, None) if is_given else survey(probe, voxel, predictor)
    width = settings.cell_width or measured_width
    needed = next(count for least, count in _PASSES if clarity >= least)
    passes = settings.passes or needed
    grid = Grid.for_cells(image.shape, voxel, width)
    scaled = grid.enter(image)
    contrast = Contrast.of(scaled)
    prediction = predictor(scaled, contrast, passes)

    if settings.decoding == "three_class":
        from cytoloom.segmentation.unet.three_class import interiors_grown

        parts, chance = interiors_grown(prediction), None
        cell_of_part = np.arange(parts.max() + 1)
    else:
        parts, cell_of_part, chance = _judged_cells(prediction, scaled.numpy(), contrast, model)
        cell_of_part[chance[cell_of_part] < settings.min_confidence] = 0
    inside = grid.leave(prediction.fine[..., network.MASK]) > 0
    evidence = _GREY[grid.leave(prediction.fine[..., network.CORE]).view(np.uint8)]
    del prediction, scaled
    parts = np.ascontiguousarray(grid.leave_labels(parts))
    parts *= inside

    if math.prod(grid.scaled) > _MUCH_ENLARGED * image.size:
        cell_of_part[
            within_noise(cell_of_part[parts], cell_of_part.max() + 1, image, voxel)[cell_of_part]
        ] = 0

    shown = np.zeros(len(cell_of_part), bool)
    for plane in parts:
        shown[plane] = True
    kept = np.union1d([0], cell_of_part[shown])
    label_of_part = np.searchsorted(kept, cell_of_part).astype(np.int32)
    for plane in parts:
        plane[:] = label_of_part[plane]
    confidence = None if chance is None else chance[kept]
    chosen = {"cell_width": width, "passes": passes}
    estimates = {
        f"segment.{key}": value for key, value in chosen.items() if value and not getattr(settings, key)
    }
    return Segmentation(parts, confidence, evidence, estimates, _flags(image.shape, voxel, width, confidence))


@lru_cache(maxsize=1)
def _loaded(
    weights: Path | None, written: int, device: str, tile_voxels: int | None
) -> tuple[Model, Predictor]:
    """Kept for the next frame, unless the file has been `written` again."""
    model = read_model(weights)
    return model, Predictor(model.network, choose_device(device), tile_voxels)


def _judged_cells(
    prediction: Prediction, image: Array, contrast: Contrast, model: Model
) -> tuple[Array, Array, Array]:
    """The image of pieces, each piece's cell and each cell's confidence. Index 0 is the background."""
    parts, pieces = cut_pieces(prediction, image, contrast)
    if not len(pieces.peak):
        return parts, np.zeros(1, int), np.zeros(1)
    cells = join(pieces, lambda _, features: model.same_cell.log_odds(features))
    return (
        parts,
        np.append(0, cells.group + 1),
        np.append(0, expit(model.whole_cell.log_odds(cells.features))),
    )


def _flags(shape: tuple[int, ...], voxel: Voxel, width: float | None, confidence: Array | None) -> list[str]:
    flags = []
    if width and shape[0] * voxel[0] < width:
        flags.append("The stack is thinner than a cell, and the U-Net is trained on whole cells.")
    if confidence is not None and len(confidence) > 1 and (mean := confidence[1:].mean()) < _DOUBTFUL:
        flags.append(f"The U-Net's mean confidence is {mean:.2f}: expect many merged, split or missed cells.")
    return flags
