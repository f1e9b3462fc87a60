from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import ndimage

from cytoloom.adaptation import drafts, gan
from cytoloom.adaptation.displacement import displacements
from cytoloom.adaptation.examples import example_of
from cytoloom.adaptation.look import held_in_place
from cytoloom.adaptation.networks import Generator
from cytoloom.adaptation.settings import AdaptSettings, choose_stacks
from cytoloom.adaptation.step import learn_look, look_of, render_scenes
from cytoloom.errors import InputError
from cytoloom.geometry.rods import straight_rods
from cytoloom.io.looks import read_look, read_scenes, write_look, write_scenes
from cytoloom.simulation.imaging import Imaging, image_rods
from cytoloom.simulation.optics import PsfShape
from cytoloom.simulation.staining import Stain
from cytoloom.training.material import Material
from cytoloom.training.recipe import fine_tuning

VOXEL, SHAPE = (0.1, 0.1, 0.1), (32, 64, 64)
_TURNS = np.arange(6)
RODS = straight_rods(
    np.arange(1, 7),
    np.array([(1.6, y, x) for y in (1.6, 3.2, 4.8) for x in (1.9, 4.5)]),
    np.c_[np.zeros(6), 0.4 * np.sin(_TURNS), np.sqrt(1 - (0.4 * np.sin(_TURNS)) ** 2)],
    np.full(6, 1.4),
    np.full(6, 0.42),
)


def example(membrane=0.0, tilt=0.0, grain=0):
    imaging = Imaging(Stain(membrane=membrane), optics=PsfShape(tilt=tilt), sbr=2)
    image, labels = image_rods(RODS, SHAPE, VOXEL, imaging, np.random.default_rng(0))
    return example_of(ndimage.gaussian_filter(image.astype(float), (0, 0, grain)), labels, VOXEL)


@pytest.fixture(scope="module", autouse=True)
def little_work():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(drafts, "random_specimen", lambda *_: RODS)
        patch.setattr(drafts, "_FITTED_PARTS", 2)
        patch.setattr(gan, "_BATCH", 1)
        yield


@pytest.fixture(scope="module")
def look():
    return look_of([example(grain=1)], AdaptSettings(gan_steps=45))


@pytest.fixture(scope="module")
def draft(look):
    return look.physics.draft(np.random.default_rng(1), SHAPE)


@pytest.mark.parametrize(("membrane", "tilt"), [(0, 32), (1, -32)])
def test_the_fit_finds_the_stain_the_tilt_and_the_cells_shape(membrane, tilt):
    physics = drafts.fit_physics([example(membrane, tilt)], np.random.default_rng(0))
    assert physics.psf.tilt == tilt
    assert physics.membrane == pytest.approx(membrane, abs=0.25)
    assert (physics.width, physics.aspect) == pytest.approx((0.84, 2.67), rel=0.1)


def test_the_gan_learns_streaky_noise_and_leaves_cells_in_place(look, draft):
    first, second = (look.render(draft.image, np.random.default_rng(seed)) for seed in (0, 1))
    along, across = ((first - second).diff(dim=axis).std() for axis in (2, 1))
    assert along < 0.9 * across
    moved = look.displacements(draft, np.random.default_rng(0))
    assert len(moved) >= 4 and moved.max() < 1 and not look.flags


def test_displacement_measures_a_known_shift(draft):
    image = draft.image.numpy()
    moved = displacements(image, 3 + 2 * ndimage.shift(image, (0, 1.2, -0.9), mode="nearest"), draft.rows)
    assert moved == pytest.approx(np.full(len(moved), 1.5), abs=0.25)


def test_a_generator_that_moves_cells_is_weakened_until_they_stay(look, draft):
    class Mover(Generator):
        share = 1.0

        def forward(self, image, noise):
            return image.lerp(image.roll(2, 2), self.share)

        def scale(self, factor):
            self.share = self.share * factor if factor else 1.0

    held = held_in_place(replace(look, generator=Mover()), [draft])
    assert held.flags and 0 < held.generator.share < 1
    assert held.displacements(draft, np.random.default_rng(0)).max() <= 1


def test_a_seed_fixes_the_look():
    first, second = (look_of([example()], AdaptSettings(gan_steps=2)).generator for _ in range(2))
    assert all(map(torch.equal, first.parameters(), second.parameters(), strict=True))


def test_a_stored_look_renders_the_scenes_that_tuning_then_draws(look, tmp_path):
    settings = AdaptSettings(scenes=1)
    write_look(tmp_path / "look.safetensors", look)
    write_scenes(tmp_path, render_scenes(read_look(tmp_path / "look.safetensors"), settings), look.step)
    (stored,), (made,) = read_scenes(tmp_path), render_scenes(deepcopy(look), settings)
    for part in ("image", "rows", "axes", "radii"):
        assert np.array_equal(getattr(stored, part), getattr(made, part))
    assert Material(rendered=(stored,)).scene(np.random.default_rng(0), SHAPE) is stored
    with pytest.raises(InputError, match="is not a look"):
        read_look(tmp_path / "cells.safetensors")


@pytest.mark.parametrize(
    ("shape", "voxel", "cause"),
    [(SHAPE, VOXEL, "5 cells"), ((1, 64, 64), VOXEL, "single planes"), (SHAPE, (0.1, 0, 0.1), "voxel size")],
)
def test_stacks_that_teach_nothing_are_refused(shape, voxel, cause):
    with pytest.raises(InputError, match=cause):
        learn_look([(np.random.default_rng(0).poisson(200, shape), voxel)])


def test_stacks_are_chosen_evenly_and_tuning_takes_the_steps_asked_for():
    assert choose_stacks(list(range(30)), AdaptSettings(stacks=3)) == [5, 15, 25]
    assert choose_stacks([7, 8], AdaptSettings()) == [7, 8]
    assert [fine_tuning(steps, 0).steps for steps in (1, 400)] == [1, 400]
