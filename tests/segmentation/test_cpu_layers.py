from copy import deepcopy

import numpy as np
import pytest
import torch

from cytoloom.segmentation.unet.contrast import Contrast
from cytoloom.segmentation.unet.cpu.layers import quicken
from cytoloom.segmentation.unet.model import read_model
from cytoloom.segmentation.unet.prediction import Predictor


@pytest.mark.parametrize(("shape", "threads"), [((8, 8, 8), 2), ((16, 40, 56), 1), ((24, 16, 72), 3)])
@torch.inference_mode()
def test_the_quick_layers_agree_with_torchs(shape, threads, monkeypatch):
    plain = read_model().network.requires_grad_(False)
    quicken(quick := deepcopy(plain))
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    views = torch.randn((1, 2, *shape), generator=torch.Generator().manual_seed(0))
    for ours, theirs in zip(quick(views), plain(views), strict=True):
        torch.testing.assert_close(ours, theirs, atol=3e-3, rtol=1e-3)


def test_the_mean_of_all_mirror_images_is_mirrored_with_the_image():
    image = torch.rand((16, 24, 32), generator=torch.Generator().manual_seed(0))
    predictor = Predictor(read_model().network, torch.device("cpu"))
    plain, mirrored = (predictor(seen, Contrast.of(seen), 8).fine for seen in (image, image.flip(0, 2)))
    assert np.abs(plain - mirrored[::-1, :, ::-1] * [1, 1, -1, 1, -1]).max() <= 1


def test_a_tile_is_viewed_as_within_the_whole_image():
    image = torch.rand((16, 24, 32), generator=torch.Generator().manual_seed(0))
    contrast, box = Contrast.of(image), np.s_[8:16, 0:16, 8:24]
    torch.testing.assert_close(contrast.views(image, box), contrast.views(image, np.s_[:, :, :])[:, *box])
