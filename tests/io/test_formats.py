import csv
import json

import numpy as np
import pytest
import tifffile
import zarr

from cytoloom.cli import main
from cytoloom.errors import InputError
from cytoloom.io.images import open_scenes
from cytoloom.io.summary import summarise

# Every voxel differs, so any scrambling shows.
TCZYX = np.arange(2 * 3 * 5 * 6 * 7, dtype=np.uint16).reshape(2, 3, 5, 6, 7)
ZYX = TCZYX[0, 0]
SIZES = {"PhysicalSizeZ": 0.3, "PhysicalSizeY": 0.1, "PhysicalSizeX": 0.2}


def read(path, scene=0, axes=None):
    with open_scenes(path, axes) as scenes:
        return np.stack([scenes[scene].read(time) for time in range(scenes[scene].shape[0])])


def stored_as(order):
    return TCZYX.transpose(["TCZYX".index(axis) for axis in order])


@pytest.mark.parametrize("order", ["TCZYX", "TZCYX", "CTZYX", "CZTYX", "ZTCYX", "ZCTYX"])
@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}, {"bigtiff": True, "byteorder": ">"}])
def test_ome_planes_come_in_order_however_they_are_stored(tmp_path, order, options):
    path = tmp_path / "a.ome.tif"
    tifffile.imwrite(path, stored_as(order), photometric="minisblack", metadata={"axes": order}, **options)
    np.testing.assert_array_equal(read(path), TCZYX)


@pytest.mark.parametrize("options", [{}, {"truncate": True}, {"byteorder": ">"}, {"compression": "lzw"}])
def test_imagej_hyperstacks(tmp_path, options):
    path = tmp_path / "a.tif"
    header = {"axes": "TZCYX", "spacing": 300, "unit": "nm", "finterval": 5, "tunit": "min", "fps": 7}
    tifffile.imwrite(
        path, stored_as("TZCYX"), imagej=True, resolution=(0.005, 0.01), metadata=header, **options
    )
    np.testing.assert_array_equal(read(path), TCZYX)
    assert summarise(path)["voxel_um"] == [0.3, 0.1, 0.2]
    assert summarise(path)["times_min"] == [0, 5]


@pytest.mark.parametrize("options", [{}, {"metadata": None}])
def test_pages_written_one_by_one_are_one_stack(tmp_path, options):
    for plane in ZYX:
        tifffile.imwrite(tmp_path / "a.tif", plane, append=True, **options)
    np.testing.assert_array_equal(read(tmp_path / "a.tif"), ZYX[None, None])


@pytest.mark.parametrize(("stored", "planar"), [("ZYXC", "contig"), ("ZCYX", "separate")])
def test_colours_are_channels(tmp_path, stored, planar):
    colour = TCZYX[0].transpose(["CZYX".index(axis) for axis in stored])
    tifffile.imwrite(tmp_path / "a.tif", colour, photometric="rgb", planarconfig=planar)
    np.testing.assert_array_equal(read(tmp_path / "a.tif"), TCZYX[:1])


def test_unnamed_axes_are_asked_for_and_can_be_given(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", TCZYX[:, 0])
    with pytest.raises(InputError, match=r"a\.tif.*prepare\.axes"):
        read(tmp_path / "a.tif")
    np.testing.assert_array_equal(read(tmp_path / "a.tif", axes="TZYX"), TCZYX[:, :1])


def test_positions_are_scenes_and_thumbnails_are_not(tmp_path):
    path = tmp_path / "a.ome.tif"
    with tifffile.TiffWriter(path) as file:
        file.write(ZYX[0, :2, :2], metadata={"axes": "YX"})
        for scale in (1, 2):
            file.write(ZYX * scale, metadata={"axes": "ZYX", **SIZES, "PhysicalSizeZ": scale})
    assert summarise(path)["scenes"] == 2
    assert summarise(path, scene=1)["voxel_um"] == [2, 0.1, 0.2]
    np.testing.assert_array_equal(read(path, 1)[0, 0], ZYX * 2)


def test_ome_units_names_and_uneven_times(tmp_path):
    header = {
        "axes": "TCYX",
        "PhysicalSizeX": "1.04E2",
        "PhysicalSizeXUnit": "nm",
        "PhysicalSizeY": "1.04e-7",
        "PhysicalSizeYUnit": "m",
        "TimeIncrement": 1,
        "Channel": {"Name": ["GFP", "RFP"], "EmissionWavelength": [510, 610]},
        "Plane": {"DeltaT": [30, 31, 90, 91, 330, 331]},
    }
    tifffile.imwrite(tmp_path / "a.ome.tif", np.ones((3, 2, 6, 7), np.uint8), metadata=header)
    summary = summarise(tmp_path / "a.ome.tif")
    assert summary["voxel_um"] == [None, 0.104, 0.104]
    assert (summary["channels"], summary["wavelengths_um"]) == (["GFP", "RFP"], [0.51, 0.61])
    assert summary["times_min"] == [0, 1, 5]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"resolution": (72, 72), "resolutionunit": "INCH"},
        {"resolution": (1, 1), "resolutionunit": "CENTIMETER"},
        {"imagej": True, "metadata": {"axes": "ZYX", "unit": "pixel", "spacing": 1}},
        {"imagej": True, "resolution": (300, 300), "metadata": {"axes": "ZYX", "unit": "inch", "spacing": 1}},
        {"ome": True, "metadata": {"axes": "ZYX", "PhysicalSizeX": 0, "PhysicalSizeZ": 1e-13}},
    ],
)
def test_placeholders_are_not_voxel_sizes(tmp_path, options):
    tifffile.imwrite(tmp_path / "a.tif", ZYX, **options)
    assert summarise(tmp_path / "a.tif")["voxel_um"] == [None, None, None]


def test_an_ome_set_of_files_is_one_recording_by_file_or_by_folder(tmp_path):
    uuids = [f"urn:uuid:00000000-0000-0000-0000-00000000000{time}" for time in (1, 2)]
    parts = "".join(
        f'<TiffData FirstT="{time}" PlaneCount="5"><UUID FileName="t{time}.ome.tif">{uuid}</UUID></TiffData>'
        for time, uuid in enumerate(uuids)
    )
    for time, uuid in enumerate(uuids):
        xml = (
            f'<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" '
            f'UUID="{uuid}">'
            '<Image><Pixels DimensionOrder="XYZCT" SizeX="7" SizeY="6" SizeZ="5" SizeC="1" SizeT="2" '
            f'Type="uint16">{parts}</Pixels></Image></OME>'
        )
        tifffile.imwrite(tmp_path / f"t{time}.ome.tif", TCZYX[time, 0], description=xml, metadata=None)
    assert summarise(tmp_path)["shape"] == [2, 1, 5, 6, 7]
    np.testing.assert_array_equal(read(tmp_path / "t1.ome.tif"), TCZYX[:, :1])
    (tmp_path / "t1.ome.tif").unlink()
    with pytest.raises(InputError, match="missing"):
        summarise(tmp_path)


@pytest.mark.parametrize("version", [2, 3])
def test_ome_zarr_series(tmp_path, version):
    root = zarr.open_group(tmp_path / "a.ome.zarr", mode="w", zarr_format=version)
    axes = [{"name": "t", "type": "time", "unit": "minute"}, {"name": "c", "type": "channel"}]
    axes += [{"name": name, "type": "space", "unit": "nanometer"} for name in "zyx"]
    pyramid = {
        "axes": axes,
        "datasets": [
            {"path": "s0", "coordinateTransformations": [{"type": "scale", "scale": [1, 1, 3, 1, 2]}]}
        ],
        "coordinateTransformations": [{"type": "scale", "scale": [5, 1, 100, 100, 100]}],
    }
    header = {"multiscales": [pyramid], "omero": {"channels": [{"label": name} for name in "abc"]}}
    for name in ("0", "1", "labels"):
        group = root.create_group(name, attributes={"ome": header} if version == 3 else header)
        group.create_array("s0", data=TCZYX + len(name) * (name != "0"))
    summary = summarise(tmp_path / "a.ome.zarr")
    assert (summary["scenes"], summary["voxel_um"], summary["interval_min"]) == (2, [0.3, 0.1, 0.2], 5)
    assert summary["channels"] == ["a", "b", "c"]
    np.testing.assert_array_equal(read(tmp_path / "a.ome.zarr", 1), TCZYX + 1)


def test_inspect_agrees_with_the_public_files(data, capsys):
    with (data / "formats/expected.csv").open() as table:
        rows = list(csv.DictReader(table))
    for row in rows:
        assert main(["inspect", str(data / "formats" / row["file"]), "--json"]) == 0
        found = json.loads(capsys.readouterr().out)
        assert found["shape"] == [int(row[axis]) for axis in "TCZYX"]
        assert (found["scenes"], found["dtype"], found["skew"]) == (int(row["scenes"]), row["dtype"], None)
        expected = [float(size) if (size := row[f"{axis}_um"]) else None for axis in "zyx"]
        assert found["voxel_um"] == pytest.approx(expected)


def test_the_public_files_pixels_agree_with_their_libraries(data):
    import czifile
    import liffile
    import nd2

    folder = data / "formats"
    lif = folder / "PR2729_frameOrderCombinedScanTypes.lif"
    pairs = [
        (read(folder / "cluster.nd2"), nd2.imread(folder / "cluster.nd2").swapaxes(1, 2)),
        (read(lif, 2), liffile.imread(lif)[:, 2].swapaxes(1, 2)),
        (
            read(folder / "xyz__multiple_images.czi", 1),
            czifile.imread(folder / "xyz__multiple_images.czi", scene=1),
        ),
        (read(folder / "test.lsm"), tifffile.imread(folder / "test.lsm")),
        (
            read(folder / "xyzc_16bit__spots.tif"),
            tifffile.imread(folder / "xyzc_16bit__spots.tif").swapaxes(0, 1),
        ),
    ]
    for ours, theirs in pairs:
        np.testing.assert_array_equal(ours.squeeze(), theirs)


def test_a_raw_zeiss_lattice_scan_is_known_by_its_header(data, tmp_path):
    deskewed = (data / "formats/488_PSF.czi").read_bytes()
    (tmp_path / "a.czi").write_bytes(deskewed.replace(b"Shift60</ZAxisShear>", b"Skew60</ZAxisShear> "))
    assert summarise(tmp_path / "a.czi")["skew"] == {"angle": 30, "axis": "y"}


@pytest.mark.parametrize("name", ["cluster.nd2", "488_PSF.czi", "test.lsm", "PR2729*.lif", "psf.tif"])
@pytest.mark.parametrize("share", [0.01, 0.5, 0.9])
def test_truncated_public_files_are_refused(data, tmp_path, name, share):
    [source] = (data / "formats").glob(name)
    whole = source.read_bytes()
    (tmp_path / source.name).write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(InputError, match="truncated or damaged"):
        summarise(tmp_path / source.name)


def test_inspect_refuses_axes_that_a_run_would(capsys):
    with pytest.raises(SystemExit):
        main(["inspect", "a.tif", "--axes", "TTYX"])
    assert "once each" in capsys.readouterr().err


def test_inspect_speaks_plainly(tmp_path, capsys):
    tifffile.imwrite(tmp_path / "a.ome.tif", TCZYX, photometric="minisblack", metadata={"axes": "TCZYX"})
    assert main(["inspect", str(tmp_path / "a.ome.tif")]) == 0
    said = capsys.readouterr().out
    assert "5 x 6 x 7" in said and "--voxel Z Y X" in said and "Fiji counts from 1" in said


@pytest.mark.parametrize("dialect", ["ome", "imagej"])
def test_a_long_file_is_described_alike_from_its_header_alone(tmp_path, monkeypatch, dialect):
    header = {"axes": "TZCYX", "unit": "um", "spacing": 0.3, **SIZES}
    tifffile.imwrite(
        tmp_path / "a.tif", stored_as("TZCYX"), compression="zlib", metadata=header, **{dialect: True}
    )
    in_full = summarise(tmp_path / "a.tif")
    monkeypatch.setattr("cytoloom.io.formats.tiff_skim._MANY_PLANES", 10)
    skimmed = summarise(tmp_path / "a.tif")
    assert skimmed["flags"] and skimmed | {"flags": []} == in_full
