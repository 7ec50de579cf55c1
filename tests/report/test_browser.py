"""The report in headless Chromium, opened from a local file."""

import base64
import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest

import bayescrowd as bc
from tests.crowds import crowd

pytestmark = pytest.mark.slow

SCRIPT = "</script><script>document.title='run'</script>"
NAMES = ["<script>", "$x$", "<b>bold</b>", "{{ 7 * 7 }}", "a&amp;b", '"><i>', "$\\frac$", "名前"]
CLASSES = {"0": "<u>no</u>", "1": "$y$"}


@pytest.fixture(scope="module")
def hostile(quick):
    frame = crowd(120, [0.8] * 8, per_item=4).frame
    labels = pd.DataFrame(
        {
            "item": frame["item"].replace({"i0": SCRIPT, "i1": "x" * 500}),
            "annotator": frame["annotator"].replace({f"a{j}": n for j, n in enumerate(NAMES)}),
            "label": frame["label"].replace(CLASSES),
        }
    )
    return quick(labels)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def address(hostile, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    bc.write_report(hostile, path)
    return path.as_uri()


@pytest.fixture
def page(browser, address):
    """The open report. It must load nothing else and raise no error."""
    page, trouble = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.url == address or trouble.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert not trouble


def column(page, table, n):
    return page.locator(f"#table-{table} tbody tr:visible td:nth-child({n})").all_text_contents()


def test_ids_stay_text(page):
    assert sorted(column(page, "annotators", 1)) == sorted(NAMES)
    assert SCRIPT in page.locator("#table-items").text_content()
    assert page.title().startswith("Label report")
    assert page.locator("script").count() == 1
    assert page.locator("u, td b").count() == 0


def test_figures_load_have_alt_text_and_keep_ids_as_text(page):
    images = page.evaluate("[...document.images].map(i => [i.naturalWidth, i.alt, i.src])")
    assert len(images) >= 8
    assert all(width > 0 and len(alt) > 30 for width, alt, _ in images)
    drawn = {
        text
        for _, _, uri in images
        if uri.startswith("data:image/svg")
        for text in ElementTree.fromstring(base64.b64decode(uri.split(",")[1])).itertext()
    }
    assert {*NAMES, *CLASSES.values()} <= drawn


def test_tables_sort_filter_and_show_more(page, hostile):
    box = page.locator("#table-items")
    assert column(page, "items", 1)[0] == hostile.items["confidence"].idxmin()
    box.get_by_role("button", name="Item").click()
    assert column(page, "items", 1)[:10] == [SCRIPT, *(f"i{i}" for i in range(2, 11))]
    for _ in range(2):
        page.locator("#table-annotators").get_by_role("button", name="Accuracy").click()
    best = hostile.annotators["accuracy"].sort_values(ascending=False)
    assert column(page, "annotators", 1) == list(best.index)

    box.get_by_role("button", name="Show more").click()
    assert len(column(page, "items", 1)) == 50
    box.get_by_role("searchbox").fill("I119")
    assert column(page, "items", 1) == ["i119"]
    assert box.get_by_role("status").text_content() == "Showing 1 of 1 matching rows"


@pytest.mark.parametrize("width", [340, 768, 1280])
def test_nothing_spills_sideways(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_it_prints_without_controls_or_cut_tables(page):
    page.set_viewport_size({"width": 695, "height": 1000})
    page.emulate_media(media="print")
    assert page.locator("nav:visible, input:visible").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 695
    assert page.pdf(format="A4").count(b"/Type /Page\n") in range(3, 9)


def test_a_notebook_shows_ids_as_text(page, hostile):
    page.set_content(hostile._repr_html_())
    assert "<u>no</u>" in page.inner_text("table")
    assert page.locator("u, script").count() == 0
