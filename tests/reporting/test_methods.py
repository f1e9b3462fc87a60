from typing import get_args

import pytest

from cytoloom.pipeline.config import SECTIONS
from cytoloom.reporting.methods import methods_paragraph
from cytoloom.reporting.results import RunRecord

METHODS = [
    (step, method)
    for step, section in SECTIONS.items()
    if "method" in section.model_fields and step != "mosquito"
    for method in get_args(section.model_fields["method"].annotation)
]


def paragraph(steps, settings, time_lapse=True):
    return methods_paragraph(RunRecord("biofilm", steps, settings, {}), time_lapse, False, False)


@pytest.mark.parametrize(("step", "method"), METHODS)
def test_every_method_has_its_own_sentence(step, method):
    text = paragraph(["prepare", step], {step: SECTIONS[step](method=method).model_dump()})
    assert "used the method" not in text
    assert (text == paragraph(["prepare", step], {})) == (method == "none")


def test_it_claims_nothing_that_was_not_done():
    settings = {"track": {"method": "rods"}, "reconstruct": {"method": "image_fit"}}
    text = paragraph(list(settings), settings, time_lapse=False)
    assert "segmentation was supplied" in text
    assert "linked" not in text
    assert "against the image" not in text


def test_single_planes_name_their_own_segmenter():
    run = RunRecord("biofilm", ["segment"], {"segment": SECTIONS["segment"]().model_dump()}, {})
    flat, mixed = (methods_paragraph(run, False, False, False, planes) for planes in ([True], [True, False]))
    assert "LCuts" in flat and "U-Net" not in flat
    assert "LCuts" in mixed and "U-Net" in mixed
