"""What people use otherwise, each given its best settings. None of it is cytoloom's."""

from itertools import pairwise

import numpy as np
import torch
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.measure import regionprops_table
from skimage.morphology import h_minima
from skimage.restoration import richardson_lucy
from skimage.segmentation import watershed
from torch import nn

SHARED_COLUMNS = ("label", "area", "centroid", "axis_major_length", "axis_minor_length", "intensity_mean")


def deconvolve(image, psf):
    return richardson_lucy(image.astype(np.float32), psf, 10, clip=False)


def segment_tissue(image, voxel):
    """It is given the blur and h, which cytoloom has to find."""
    height = ndimage.gaussian_filter(image.astype(np.float32), 0.45 / np.array(voxel))
    return watershed(height, ndimage.label(h_minima(height, 3))[0])


def measure(labels, image, voxel):
    return regionprops_table(labels, image, SHARED_COLUMNS, spacing=voxel)


def track(frames):
    """laptrack's quickest mode, by centres. Tracking by overlap is more accurate, and slower."""
    from laptrack import LapTrack

    tables = (regionprops_table(one.labels, properties=["centroid"], spacing=one.voxel) for one in frames)
    centres = [np.column_stack(list(table.values())) for table in tables]
    return LapTrack(cutoff=2.0**2, splitting_cutoff=2.0**2, gap_closing_cutoff=2.0**2).predict(centres)


class WangsUNet(nn.Module):
    """The 3D U-Net of Wang (2021): 5.6 million weights, here untrained, which costs the same time."""

    def __init__(self, widths=(32, 64, 128, 256)):
        super().__init__()
        self.down = nn.ModuleList(_twice(*pair) for pair in pairwise((1, *widths)))
        self.up = nn.ModuleList(nn.ConvTranspose3d(*pair, 2, stride=2) for pair in pairwise(widths[::-1]))
        self.merge = nn.ModuleList(_twice(*pair) for pair in pairwise(widths[::-1]))
        self.classes = nn.Conv3d(widths[0], 3, 1)
        self.to(memory_format=torch.channels_last_3d)

    def forward(self, features):
        skips = [self.down[0](features)]
        for layers in self.down[1:]:
            skips.append(layers(nn.functional.max_pool3d(skips[-1], 2)))
        features = skips.pop()
        for up, merge in zip(self.up, self.merge, strict=True):
            features = merge(torch.cat([up(features), skips.pop()], dim=1))
        return self.classes(features)


def _twice(inputs, outputs):
    layers = (nn.Conv3d(width, outputs, 3, padding=1) for width in (inputs, outputs))
    return nn.Sequential(*(part for layer in layers for part in (layer, nn.ReLU(inplace=True))))


@torch.inference_mode()
def chain(image, psf, network):
    """Untrained, the network finds nothing, so the watershed takes its mask and seeds from the image."""
    restored = deconvolve(image, psf)
    network(torch.from_numpy(restored / restored.max())[None, None])
    inside = restored > threshold_otsu(restored)
    seeds = ndimage.label(restored > np.median(restored[inside]))[0]
    return watershed(-restored, seeds, mask=inside)
