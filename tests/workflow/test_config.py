"""Configs as people type them, and what they are told when one is wrong."""

import re

import pytest

from cytoloom.errors import InputError
from cytoloom.locations import bundled
from cytoloom.pipeline.layers import load_config, parse_assignments
from cytoloom.pipeline.reference import reference, template


@pytest.fixture
def load(tmp_path):
    def load(text, *assignments):
        (tmp_path / "config.yaml").write_bytes(text.encode())
        return load_config(tmp_path / "config.yaml", parse_assignments(assignments))

    return load


def test_the_reference_is_current():
    current = (bundled("config") / "README.md").read_text(encoding="utf-8") == reference()
    assert current, "run: python -m cytoloom.pipeline.reference > config/README.md"


@pytest.mark.parametrize("kind", ["biofilm", "tissue", "mosquito"])
def test_every_comment_of_the_template_is_the_default_it_claims(load, kind):
    text = template(kind)
    assert load(re.sub(r"(?m)^( *)#(?=\w)", r"\1", text)) == load(text)


def test_the_command_line_overrules_the_file_which_overrules_the_kind(load):
    config = load(
        "kind: tissue\ndeconvolve: {iterations: 3}\ntrack: {method: rods}", "deconvolve.iterations=9"
    )
    assert (config.deconvolve.iterations, config.track.method, config.segment.method) == (
        9,
        "rods",
        "watershed",
    )


def test_paths_start_from_the_file_or_from_the_working_folder(load, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    config = load("kind: biofilm\ninputs: a b.tif\nprepare:\n  dark: dark.tif", "prepare.flat=flat.tif")
    assert config.inputs == (tmp_path / "a b.tif",)
    assert (config.prepare.dark, config.prepare.flat) == (tmp_path / "dark.tif", tmp_path / "here/flat.tif")


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeffkind: biofilm\r\nvoxel: [0.3, 0.1, 0.1]\r\nframes: 1:3\r\nkeep_going: true\r\ntrack:\r\n",
        "Kind: Biofilm\nVoxel: 0.3 0.1 0.1\nFrames: '1:3'\nkeep-going: yes\npsf:",
        "---\nkind: biofilm\nvoxel: 0,3 0,1 0,1\nframes: 1:3 # two\nkeep going: True\ntrack.repair: on",
        "kind: biofilm\nvoxel:\n  - 3e-1\n  - .1\n  - '0.1'\nframes: 1:3\nkeep_going: 1\nuntil: null",
    ],
)
def test_spellings_of_one_config(load, typed):
    assert load(typed) == load("{kind: biofilm, voxel: [0.3, 0.1, 0.1], frames: '1:3', keep_going: true}")


@pytest.mark.parametrize("typed", ["[1, 0, -0.5]", "1 0 -0.5", "1,0,-0.5", "(1, 0, -0.5)"])
def test_spellings_of_a_list(load, typed):
    assert load("kind: biofilm", f"measure.substrate_normal={typed}").measure.substrate_normal == (1, 0, -0.5)


def test_text_that_yaml_would_take_for_something_else(load):
    config = load("kind: biofilm\nmeasure: {reference: 010}", "report.title=WT: 30 °C #2", "segment.passes=2")
    assert (config.measure.reference, config.report.title, config.segment.passes) == (
        "010",
        "WT: 30 °C #2",
        2,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "deconvolve: {iteratons: 3}",
            "unknown setting deconvolve.iteratons. Did you mean deconvolve.iterations?",
        ),
        ("deconvolution: {iterations: 3}", "Did you mean deconvolve.iterations?"),
        ("iterations: 3", "Did you mean deconvolve.iterations?"),
        (
            "deconvolve: {iterations: 0}",
            "deconvolve.iterations cannot be '0': it should be greater than",
        ),
        ("measure: {neighbourhood: nan}", "finite"),
        ("refine: {mode: splat}", "'split'"),
        ("deconvolve: false", "is a section"),
        ("voxel: [0.1, 0.1]", "three numbers"),
        ("until: refine\nuntil: track", "line 3: until is set twice"),
        ("track:\n\trepair: false", "line 3"),
        ("format: 2", "upgrade"),
        ("start: mask\nuntil: segment", "until is segment, but"),
        ("inputs: &self [*self]", "alias"),
    ],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(f"kind: biofilm\n{text}")


def test_another_kind_is_not_overruled_in_silence(load):
    with pytest.raises(InputError, match="would overrule --kind"):
        load("kind: biofilm\nsegment: {method: unet}", "kind=tissue")
