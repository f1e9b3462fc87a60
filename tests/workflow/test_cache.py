"""The cache that results folders share."""


def hits(ran):
    return {name.rstrip("*") for name in ran if name.endswith("*")}


def contents(folder):
    return [path.read_text() for path in sorted(folder.glob("*.tif"))]


def test_the_same_content_is_shared_under_any_name(bench):
    assert hits(bench.run(bench.stack("a.ome.tif"), cache="cache")) == set()
    ran = bench.run(bench.stack("b.ome.tif"), cache="cache", out="other")
    assert hits(ran) == {"b/deconvolve", "b/segment", "b/refine"}
    assert contents(bench.folder / "other/samples/b/deconvolved") == contents(
        bench.out / "samples/a/deconvolved"
    )


def test_another_sample_time_point_or_setting_is_never_returned(bench):
    stack = bench.stack("a.ome.tif")
    bench.run(stack, cache="cache", frames="0:1")
    assert hits(bench.run(stack, cache="cache", out="frame", frames="1:2")) == set()
    assert hits(bench.run(stack, cache="cache", out="crop", frames="0:1", crop=":,:,0:12")) == set()
    assert hits(bench.run(stack, cache="cache", out="voxel", frames="0:1", voxel="0.3 0.1 0.1")) == set()
    assert (
        hits(bench.run(bench.stack("a.ome.tif", seed=1), cache="cache", out="sample", frames="0:1")) == set()
    )


def test_editing_an_output_cannot_corrupt_the_cache(bench):
    stack = bench.stack("a.ome.tif")
    bench.run(stack, cache="cache")
    right = contents(bench.out / "samples/a/deconvolved")
    for out in ("out", "second"):
        with (bench.folder / out / "samples/a/deconvolved/t0000.ome.tif").open("r+") as file:
            file.write("edited")
        later = "second" if out == "out" else "third"
        assert "a/deconvolve" in hits(bench.run(stack, cache="cache", out=later))
        assert contents(bench.folder / later / "samples/a/deconvolved") == right


def test_a_damaged_entry_is_computed_again_and_mended(bench):
    stack = bench.stack("a.ome.tif")
    bench.run(stack, cache="cache")
    with next(bench.folder.glob("cache/*/deconvolved/t0001.ome.tif")).open("r+") as file:
        file.write("rotten")
    assert "a/deconvolve" in bench.run(stack, cache="cache", out="second")
    assert contents(bench.folder / "second/samples/a/deconvolved") == contents(
        bench.out / "samples/a/deconvolved"
    )
    assert "a/deconvolve*" in bench.run(stack, cache="cache", out="third")
