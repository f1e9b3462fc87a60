"""The page in headless Chromium, used as a reader would."""

import shutil

import pandas as pd
import pytest

from cytoloom.reporting.step import report

playwright = pytest.importorskip("playwright.sync_api")


@pytest.fixture(scope="module")
def visit(tmp_path_factory, colony, nothing, film, hostile, run):
    """The open page, and everything that it should not have done."""
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if chromium is None:
        pytest.skip("no chromium on PATH: install it to test the report in a browser")
    frames = pd.concat([film(hostile).frames, film("empty", rows=0).frames], ignore_index=True)
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(report([colony[0], nothing[0]], frames, run)[0], encoding="utf-8")
    faults = []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"], timeout=0)
        page = browser.new_page(offline=True)
        page.set_default_timeout(120_000)
        for event in ("pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on(
            "request", lambda sent: sent.url.startswith(("data:", path.as_uri())) or faults.append(sent.url)
        )
        page.goto(path.as_uri())
        yield page, faults
        browser.close()


@pytest.fixture
def page(visit):
    page, faults = visit
    page.select_option("#sample", index=0)
    yield page
    assert faults == []


def drawn(page, canvas):
    page.wait_for_selector("#viewer[aria-busy=false]")
    return page.locator(canvas).evaluate("canvas => canvas.toDataURL()")


def test_a_hostile_name_stays_text(page, hostile):
    assert page.locator("#summary td a").first.inner_text() == hostile
    assert f"Channel {hostile} is odd." in page.inner_text("#distrust")
    assert page.locator("img:not([src^='data:'])").count() == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_each_control_changes_its_view(page):
    for control, value, canvas in [
        ("#time", "1", "#slice"),
        ("#plane", "0", "#slice"),
        ("#cut", "0.5", "#solid"),
    ]:
        before = drawn(page, canvas)
        page.fill(control, value)
        assert drawn(page, canvas) != before
    assert page.inner_text("#time-text") == "frame 6, 10 min, corrected"
    before = drawn(page, "#solid")
    page.select_option("#measure", "length_um")
    assert drawn(page, "#solid") != before
    assert page.inner_text("#legend").split() == ["2.6", "4.6"]


def test_dragging_turns_the_cells(page):
    before = drawn(page, "#solid")
    page.hover("#solid")
    page.mouse.down()
    page.hover("#solid", position={"x": 100, "y": 100})
    page.mouse.up()
    assert drawn(page, "#solid") != before


def test_pointing_at_a_cell_reads_it_out(page):
    drawn(page, "#slice")
    pixel = page.locator("#slice").bounding_box()["width"] / 64
    # The 48 rows are centred in a square of 64.
    page.hover("#slice", position={"x": 45 * pixel, "y": (8 + 18) * pixel})
    assert page.inner_text("#readout").startswith("Label: 100011 · Track: 8 · Length (µm): 2.6")


def test_choosing_a_sample_with_no_cells(page):
    page.get_by_role("link", name="empty").click()
    drawn(page, "#slice")
    assert page.inner_text("#readout").startswith("0 cells")
    assert "no whole cells" in page.inner_text("#measures")
