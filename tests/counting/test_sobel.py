from dataclasses import replace

import cv2
import numpy as np
import pytest
from figures.armcage.footage import Footage
from figures.armcage.styles import SETS

from cytoloom.counting.sobel import find_window


@pytest.mark.parametrize("style", SETS["tune"][:2], ids=lambda style: style.shape)
def test_finds_the_inner_edge_of_the_rim(style):
    footage = Footage(replace(style, most=6), seconds=1)
    found, true = np.float32(find_window(next(iter(footage)))), np.float32(footage.outline(0))
    shared = cv2.intersectConvexConvex(true, found)[0]
    assert shared > 0.9 * max(cv2.contourArea(true), cv2.contourArea(found))
    assert (len(found) == 4) == (style.shape == "quadrilateral")


@pytest.mark.parametrize("shape", [(240, 320, 3), (2, 2, 3)])
def test_noise_and_blank_frames_have_no_window(shape):
    assert find_window(np.zeros(shape, np.uint8)) is None
    assert find_window(np.random.default_rng(0).integers(0, 256, shape, np.uint8)) is None
