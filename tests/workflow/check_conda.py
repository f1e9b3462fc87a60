"""Every kind in its conda environments. `make test-conda` runs this; `make test` does not."""

import json
import os
from pathlib import Path

import pytest

from cytoloom.io.stacks import read_stack
from cytoloom.io.tables import read_table
from cytoloom.locations import bundled
from cytoloom.scoring.labels import f1


@pytest.mark.parametrize("kind", ["biofilm", "tissue"])
def test_cells_match_the_plain_runs(kind, colonies, dome, command, tmp_path):
    stack = colonies("colony.ome.tif")[0] if kind == "biofilm" else dome
    command("cytoloom", "run", stack, "--kind", kind, "--out", tmp_path / "plain", "--until", "track")
    if kind == "biofilm":
        command("cytoloom", "run", stack, "--kind", kind, "--out", tmp_path / "conda", "--conda")
    else:
        command("cytoloom", "init", tmp_path, "--kind", kind)
        settings = [f"inputs={stack}", "out=conda", "register={aligned: true}"]
        command("snakemake", "--sdm", "conda", "--config", *settings, cwd=tmp_path)

    paths = list((tmp_path / "plain").glob("samples/*/labels/*"))
    assert paths
    for path in paths:
        in_conda = tmp_path / "conda" / path.relative_to(tmp_path / "plain")
        assert f1(read_stack(path)[0], read_stack(in_conda)[0]) >= 0.99
    assert (tmp_path / "conda/report.html").is_file()
    numpy = json.loads((tmp_path / "conda/provenance.json").read_bytes())["versions"]["numpy"]
    assert f"numpy={numpy}\n" in (bundled("envs") / "segment.yaml").read_text()


def test_counts_match_the_plain_runs(assay, command, tmp_path):
    words = ["cytoloom", "run", assay, "--kind", "mosquito", "--annotate", "--out"]
    command(*words, tmp_path / "plain", "--until", "measure")
    command(*words, tmp_path / "conda", "--conda")
    plain, in_conda = (read_table(tmp_path / name / "counts.csv")["count"] for name in ("plain", "conda"))
    assert plain.sum() > 0
    assert (plain - in_conda).abs().mean() < 0.1
    assert (tmp_path / "conda/report.html").is_file()


def test_adapting(colonies, command, tmp_path):
    brief = [f"--set=adapt.{key}" for key in ("method=gan", "gan_steps=2", "scenes=2", "tuning_steps=2")]
    words = ["run", colonies("colony.ome.tif")[0], "--kind", "biofilm", "--until", "adapt", "--out", tmp_path]
    command("cytoloom", *words, *brief, "--conda")
    assert (tmp_path / "adaptation/model.safetensors").is_file()


def test_a_step_cannot_borrow_a_missing_package_from_the_host(dome, command, tmp_path):
    words = ["cytoloom", "run", dome, "--kind", "tissue", "--until", "segment", "--conda", "--out", tmp_path]
    assert "Failed to install" not in command(*words, "--", "--conda-create-envs-only").stderr
    pins = (bundled("envs") / "segment.linux-64.pin.txt").read_text()
    built = Path(os.environ["SNAKEMAKE_CONDA_PREFIX"]).glob("*.pin.txt")
    packages = [
        package
        for pin in built
        if pin.read_text() == pins
        for package in pin.with_name(pin.name.removesuffix(".pin.txt")).glob(
            "lib/python3.??/site-packages/scipy"
        )
    ]
    assert packages
    hidden = [package.rename(package.with_name("hidden")) for package in packages]
    try:
        failure = command(*words, status=1).stderr
    finally:
        for folder, package in zip(hidden, packages, strict=True):
            folder.rename(package)
    assert "Step segment of sample dome failed: ModuleNotFoundError: No module named 'scipy'" in failure
