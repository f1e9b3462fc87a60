import numpy as np
import pytest
from scipy import ndimage

from cytoloom import InputError, reconstruct
from cytoloom.geometry.rods import paint, straight_rods
from cytoloom.io.meshes import read_ply, write_ply
from cytoloom.reconstruction.mesh import Mesh
from cytoloom.reconstruction.settings import ReconstructSettings

VOXEL = (0.1, 0.1, 0.1)
OUTLINE = ReconstructSettings(method="outline")


def is_watertight(mesh):
    """Every edge is run once in each direction."""
    edges = np.c_[mesh.faces.ravel(), np.roll(mesh.faces, 1, axis=1).ravel()].tolist()
    return len(edges) == len({(a, b) for a, b in edges} & {(b, a) for a, b in edges})


def part(mesh, label):
    return Mesh(mesh.vertices, mesh.faces[mesh.label[mesh.faces[:, 0]] == label], mesh.label)


def side_by_side(radius, gap=0.9):
    centre = np.array([[1.22, 1.23, 2.5], [1.22, 1.23 + gap, 2.5]])
    rods = straight_rods(np.array([1, 2]), centre, np.eye(3)[[2, 2]], np.full(2, 2.0), np.full(2, radius))
    return paint(rods, (25, 35, 50), VOXEL)


@pytest.mark.parametrize("settings", [None, OUTLINE])
def test_surfaces_are_closed_and_enclose_their_cells(settings):
    made = reconstruct(side_by_side(0.4), VOXEL, settings)
    assert is_watertight(made.cells) and is_watertight(made.hull)
    for label, volume in zip(made.models.label, made.models.volume, strict=True):
        assert part(made.cells, label).volume_and_area()[0] == pytest.approx(volume, rel=0.02)


@pytest.mark.parametrize("settings", [None, OUTLINE])
@pytest.mark.parametrize("shape", [(6, 14, 14), (1, 20, 20), (1, 1, 1), (9, 1, 2)])
@pytest.mark.parametrize("cells", [1, 4, 300])
def test_every_label_gets_a_closed_surface_however_odd(settings, shape, cells):
    labels = (np.random.default_rng(cells).integers(0, cells + 1, shape) * 7_000_003).astype(np.int32)
    before = labels.copy()
    made = reconstruct(labels, (0.5, 0.1, 0.1), settings)
    names = np.unique(labels[labels > 0]).tolist()
    assert made.models.label.tolist() == np.unique(made.cells.label).tolist() == names
    assert np.isfinite(made.cells.vertices).all() and is_watertight(made.cells) and is_watertight(made.hull)
    assert (made.models.length >= made.models.width).all() and (made.models.width > 0).all()
    assert np.array_equal(labels, before)


@pytest.mark.parametrize("voxel", [(0.25, 0.25, 0.25), (1.0, 0.2, 0.2)])
def test_walled_cells_keep_their_size_and_area(voxel):
    z, y, x = (
        axis * side - 7.9
        for axis, side in zip(np.indices(np.divide(16, voxel).astype(int)), voxel, strict=True)
    )
    ball = reconstruct(z**2 + y**2 + x**2 < 16, voxel, OUTLINE).models
    assert (*ball.length, *ball.width, *ball.area) == pytest.approx((8, 8, 64 * np.pi), rel=0.08)
    box = reconstruct((abs(z) < 2) & (abs(y - 0.01) < 3) & (abs(x - 0.01) < 5), voxel, OUTLINE).models
    assert (*box.length, *box.width, *box.volume) == pytest.approx((10, 6, 240))
    assert box.area == pytest.approx(248, rel=0.1)


def test_the_hull_fills_gaps_and_cavities_but_keeps_colonies_apart():
    z, y, x = np.ogrid[-35:35, -35:35, -35:135]
    distance = np.minimum(np.sqrt(z**2 + y**2 + x**2), np.sqrt(z**2 + y**2 + (x - 100) ** 2))
    shells = (distance < 30) & (distance > 22) & (y != 0)
    hull = reconstruct(shells, VOXEL, ReconstructSettings(method="outline", hull_radius=1.0)).hull
    assert hull.volume_and_area()[0] == pytest.approx(2 * 4 / 3 * np.pi * 27, rel=0.03)


def test_a_ply_file_holds_x_y_z_and_labels(tmp_path):
    mesh = reconstruct(side_by_side(0.4) * 70_000, VOXEL).cells
    write_ply(tmp_path / "cells.ply", mesh)
    header, body = (tmp_path / "cells.ply").read_bytes().split(b"end_header\n")
    assert b"property uint label" in header
    assert np.frombuffer(body[:12], "<f4").tolist() == mesh.vertices[0, ::-1].tolist()
    again = read_ply(tmp_path / "cells.ply")
    assert all(np.array_equal(getattr(again, name), values) for name, values in vars(mesh).items())
    write_ply(tmp_path / "none.ply", Mesh())
    assert len(read_ply(tmp_path / "none.ply").faces) == 0


def active(labels, image, **settings):
    return reconstruct(labels, VOXEL, ReconstructSettings(method="active_surface", **settings), image=image)


@pytest.mark.parametrize("edges", ["gradient", "ridge"])
def test_the_active_surface_moves_to_the_edges(edges):
    image = ndimage.gaussian_filter((side_by_side(0.5, 1.4) > 0) * 1.0, 0.7)
    made = active(
        side_by_side(0.42, 1.4), image if edges == "gradient" else image * (1 - image), shape_prior=0.1
    )
    assert made.estimates["reconstruct.edges"] == edges
    assert made.models.width == pytest.approx(1.0, rel=0.06)
    assert is_watertight(made.cells)


def test_the_prior_and_the_neighbours_hold_the_active_surface_back():
    # The wall between the two cells does not show, and the only edges lie further out.
    labels, image = (
        side_by_side(0.35, 0.75),
        ndimage.gaussian_filter((side_by_side(0.55, 0.75) > 0) * 1.0, 0.7),
    )

    def overlap(made):
        y = made.cells.vertices[:, 1]
        return y[made.cells.label == 1].max() - y[made.cells.label == 2].min()

    free, apart = active(labels, image, shape_prior=0, keep_apart=False), active(labels, image, shape_prior=0)
    assert overlap(free) > 0.1 > 0.04 > overlap(apart)
    assert (active(labels, image, shape_prior=3).models.volume < 0.7 * apart.models.volume).all()


def test_the_active_surface_asks_for_its_image():
    with pytest.raises(InputError, match="method=rod"):
        active(side_by_side(0.4), None)
