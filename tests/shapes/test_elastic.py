import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cytoloom.reconstruction.tubes import tubes
from cytoloom.shapes.contour_filter import filter_contours
from cytoloom.shapes.curves import contour, enclosed_area
from cytoloom.shapes.elastic import elastic_distance, geodesic, mean_shape, principal_modes
from cytoloom.shapes.filtering import filter_paths
from cytoloom.shapes.smoothing import Paths
from cytoloom.shapes.surfaces import square_root_normals, surface_distance

ANGLES = np.linspace(0, 2 * np.pi, 300, endpoint=False)


def rod(length, turn=0.0, place=(0, 0)):
    """The outline of a rod of width 1."""
    y, x = np.sin(ANGLES + 0.01) / 2, np.cos(ANGLES + 0.01) / 2
    points = np.c_[y, x + np.sign(x) * (length - 1) / 2]
    return points @ np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]) + place


def bump(place):
    x = np.linspace(0, 1, 300)
    return np.c_[0.15 * np.exp(-(((x - place) / 0.05) ** 2)), x]


def test_place_size_rotation_start_and_direction_do_not_count():
    assert elastic_distance(rod(3), 7 * np.roll(rod(3, 1.0, (4, 5)), 41, axis=0)[::-1]) < 0.04


def test_the_distance_is_symmetric_and_grows_with_the_difference():
    near, far = elastic_distance(rod(2), rod(3)), elastic_distance(rod(2), rod(6))
    assert 0.1 < near < far <= near + elastic_distance(rod(3), rod(6)) + 0.01
    assert elastic_distance(rod(6), rod(2)) == pytest.approx(far, rel=0.1)


def test_a_line_and_a_right_angle_are_a_known_angle_apart():
    line, corner = np.array([[0, 0, 0], [0, 0, 1.0]]), np.array([[0, 0, 0], [0, 1, 0], [1, 1, 0.0]])
    assert elastic_distance(line, corner, closed=False) == pytest.approx(np.pi / 4, abs=0.01)


def test_a_moved_feature_is_matched_by_stretching():
    assert elastic_distance(bump(0.35), bump(0.5), closed=False) < 0.2
    assert elastic_distance(bump(0.35), bump(5), closed=False) > 0.4


def test_the_middle_of_a_geodesic_is_the_mean_of_its_ends():
    first, middle, last = geodesic(rod(1.5), rod(6, 0.7), 3)
    whole = elastic_distance(rod(1.5), rod(6))
    assert max(elastic_distance(first, rod(1.5)), elastic_distance(last, rod(6))) < 0.07
    assert (elastic_distance(first, middle), elastic_distance(middle, last)) == pytest.approx(
        [whole / 2] * 2, rel=0.2
    )
    assert elastic_distance(mean_shape([rod(1.5), rod(6, 2.0)]), middle) < 0.07


def test_the_first_mode_of_growing_rods_is_their_length():
    lengths = np.array([3, 1.5, 4, 2, 6, 2.5])
    modes = principal_modes([rod(length, turn=length) for length in lengths])
    assert modes.variances[0] > 0.8 * modes.variances.sum()
    assert abs(np.corrcoef(modes.scores[:, 0], np.log(lengths))[0, 1]) > 0.98
    assert elastic_distance(modes.curve(), modes.curve(0, 1)) == pytest.approx(
        np.sqrt(modes.variances[0]), rel=0.25
    )


def test_normal_fields_hold_the_area_and_ignore_place_and_rotation():
    tube = tubes(
        np.array([[[0, 0, 0], [0, 0, 2.0]]]), np.eye(3)[None, [2, 2]], np.full((1, 2), 0.5), sectors=40
    )
    vertices = tube.vertices()[0]
    field = square_root_normals(vertices, tube.faces)
    assert (field**2).sum() == pytest.approx(3 * np.pi, rel=0.02)
    turned = square_root_normals(Rotation.random(rng=0).apply(vertices) + 3, tube.faces)
    assert surface_distance(field, turned) < 1e-6 < 1 < surface_distance(field, turned, rotate=False)
    assert surface_distance(field, square_root_normals(2 * vertices, tube.faces)) == pytest.approx(
        np.linalg.norm(field)
    )


@pytest.mark.parametrize(("weighting", "error"), [("biweight", 0.03), ("bi3", 0.1), ("gaussian", 0.15)])
def test_the_contour_filter_corrects_a_merge_and_estimates_a_missing_frame(weighting, error):
    truth = [rod(2 * 1.08**frame, 0.05 * frame, (0, 0.1 * frame)) for frame in range(9)]
    seen = [*truth[:2], None, *truth[3:5], rod(6.5, 0.4, (0, 2)), *truth[6:]]
    filtered, is_outlier = filter_contours(seen, weighting=weighting)
    assert weighting != "biweight" or np.flatnonzero(is_outlier).tolist() == [5]
    for found, true in zip(filtered, truth, strict=True):
        assert abs(enclosed_area(found)) == pytest.approx(abs(enclosed_area(true)), rel=error)
        if weighting == "biweight":
            assert np.r_[found.min(0), found.max(0)] == pytest.approx(
                np.r_[true.min(0), true.max(0)], abs=0.15
            )


def test_a_contour_is_in_micrometres():
    mask = np.zeros((3, 30, 40), bool)
    mask[1, :20, 5:35] = True
    assert abs(enclosed_area(contour(mask, (1, 0.1, 0.2)))) == pytest.approx(12, rel=0.01)


def test_bi3_keeps_a_frame_where_all_lie_equally_far_from_the_path():
    paths, residuals = Paths(np.zeros(4, int), np.arange(4.0)), np.c_[[0.1, 0.11, 0.12, 0.13]]
    smooth, is_outlier = filter_paths(
        paths, np.ones(4, bool), np.ones((4, 1)), lambda _: residuals, "bi3", 0.9
    )
    assert smooth == pytest.approx(1, abs=1e-3) and not is_outlier[0]
