import numpy as np
import pytest

from cytoloom.counting.zoom import Zooming

FRAME = np.zeros((900, 900, 3), np.uint8)


def zoom_after(looks, detect):
    zooms = []
    zooming = Zooming(lambda rgb, zoom: zooms.append(zoom) or np.reshape(detect(zoom), (-1, 4)))
    for _ in range(looks):
        zooming(FRAME)
    return zooms[-1]


def test_many_hairs_do_not_outvote_a_few_large_mosquitoes():
    hairs, mosquitoes = [(450, 450, 18, 0.7)] * 40, [(400, 400, 75, 0.8)] * 2
    assert zoom_after(3, lambda zoom: hairs if zoom > 0.6 else mosquitoes) == pytest.approx(1 / 3)


def test_small_mosquitoes_on_a_large_window_are_seen_at_full_size():
    assert zoom_after(3, lambda zoom: [(400, 400, 17, 0.8)] * (zoom > 0.8)) == 1


def test_an_empty_window_is_seen_at_the_usual_scale_for_its_size():
    assert 0.5 < zoom_after(3, lambda zoom: []) < 0.6
