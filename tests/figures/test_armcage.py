from dataclasses import replace

import cv2
import numpy as np
from figures.armcage.footage import Footage
from figures.armcage.styles import SETS


def test_the_truth_is_what_the_frames_show():
    footage = Footage(replace(SETS["tune"][0], size=(320, 240), length=20, most=12), seconds=3, rate=10)
    counts = footage.counts["count"]
    assert counts.nunique() > 1
    for frame, rgb in enumerate(footage):
        places, outline = footage.places(frame)[["x_px", "y_px"]].to_numpy(), footage.outline(frame)
        assert len(places) == counts[frame]
        assert all(cv2.pointPolygonTest(np.float32(outline), place, False) > 0 for place in places.tolist())
        x, y = places.round().astype(int).T
        assert rgb[y, x, 1].max() < 100


def test_the_two_sets_share_no_seed_skin_or_glove():
    for field in ("seed", "skin", "glove"):
        tune, report = ({getattr(style, field) for style in styles} for styles in SETS.values())
        assert not tune & report
