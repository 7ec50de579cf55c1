"""The report's own SVG puts marks where the axes say, and keeps text as text."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

from bayescrowd.charts import look
from bayescrowd.charts.chart import Axis, Bars, Chart, Dots, Line, Names, Note, Shades
from bayescrowd.plots.drawing import draw
from bayescrowd.report import figures, marks, svg
from bayescrowd.report.scales import Scale


def elements(chart, tag):
    return ElementTree.fromstring(figures.as_svg(chart)).findall(f".//{{*}}{tag}")


def corners(path):
    return np.array(re.findall(r"(-?[\d.]+),(-?[\d.]+)", path.get("d")), float)


def dots(x, y, **style):
    return Line(np.array(x), np.array(y), look.BLUE, width=0, marker="o", **style)


@pytest.mark.parametrize("scale", ["linear", "log", "symlog"])
def test_a_mark_lies_at_its_tick(scale):
    chart = Chart("", Axis(scale=scale), Axis(form=look.as_share), [dots([1, 1000], [0.2, 0.6])])
    ticks = {text.text: text for text in elements(chart, "text")}
    low, high = elements(chart, "circle")
    assert float(high.get("cx")) == pytest.approx(float(ticks["1,000"].get("x")), abs=0.1)
    for dot, tick in (low, "20%"), (high, "60%"):
        assert float(dot.get("cy")) == pytest.approx(float(ticks[tick].get("y")) - 3.5, abs=0.2)
    assert float(high.get("cy")) < float(low.get("cy"))


@pytest.mark.parametrize("axis", [Axis(), Axis(scale="log"), Axis(low=0, inverted=True)])
def test_matplotlib_puts_the_marks_in_the_same_places(axis):
    values = np.array([2.0, 30, 700])
    ax = draw(Chart("", axis, Axis(), [dots(values, values)]), Figure().subplots())
    theirs = (ax.transData - ax.transAxes).transform(np.column_stack([values, values]))[:, 0]
    np.testing.assert_allclose(Scale.of(axis, [values]).between(0, 1).place(values), theirs)


@pytest.mark.parametrize(
    ("axis", "values", "expected"),
    [
        (Axis(), [-0.31, 0.52], ["−0.2", "0", "0.2", "0.4"]),
        (Axis(whole=True), [1, 2], ["1", "2"]),
        (Axis(whole=True), [7, 7], ["7"]),
        (Axis(), [-90_000.4, -90_000.1], ["−90,000.4", "−90,000.3", "−90,000.2", "−90,000.1"]),
        (Axis(scale="log"), [0.3, 6], ["0.5", "1", "2", "5"]),
        (Axis(scale="log", whole=True), [3, 6], ["3", "4", "5", "6"]),
        (Axis(scale="symlog", low=0), [0, 300], ["0", "1", "10", "100"]),
    ],
)
def test_ticks_are_round(axis, values, expected):
    assert Scale.of(axis, [values]).ticks(6).texts == expected


def test_bars_start_at_their_low_end_and_the_first_is_on_top():
    bars = Bars("x", np.arange(2), np.array([0, 10]), np.array([10, 40]), look.RED)
    chart = Chart("", Axis(), Axis(inverted=True), [bars])
    first, second = (corners(p) for p in elements(chart, "path") if p.get("fill") == look.RED)
    assert first[:, 0].max() == second[:, 0].min()
    assert np.ptp(second[:, 0]) == pytest.approx(3 * np.ptp(first[:, 0]), abs=0.3)
    assert first[:, 1].max() < second[:, 1].min()


def test_shades_have_the_rows_down_the_side():
    cells = Axis(low=-0.5, high=1.5)
    shades = Shades(np.array([[0, 1.0], [0, 0]]), key=False)
    paths = elements(Chart("", cells, cells._replace(inverted=True), [shades]), "path")
    whole, dark = (corners(p) for n in (0, 1) for p in paths if p.get("fill") == marks.shade(n))
    assert (dark[:, 0].max(), dark[:, 1].min()) == (whole[:, 0].max(), whole[:, 1].min())
    assert np.ptp(dark, axis=0) == pytest.approx(np.ptp(whole, axis=0) / 2, abs=0.1)


def test_a_crowd_of_dots_is_thinned_but_keeps_its_outlier_and_its_dark_middle():
    x, y = np.random.default_rng(0).normal(size=(2, 100_000))
    x[-1], y[0] = 9, np.nan
    found = elements(Chart("", Axis(), Axis(), [Dots(x, y, 4, look.BLUE, alpha=0.02)]), "circle")
    assert 500 < len(found) <= marks.MOST_ELEMENTS
    *_, crowd, outlier = sorted(found, key=lambda dot: float(dot.get("cx")))
    assert float(outlier.get("cx")) - float(crowd.get("cx")) > 80
    assert float(outlier.get("opacity")) == 0.02
    assert max(float(dot.get("opacity", 1)) for dot in found) > 0.9


def test_users_text_stays_text_and_inside_the_picture():
    odd = ["<script>&amp;", "]]>\x00\ud800", "字" * 40, "W" * 40]
    names = Axis(names=Names.of(odd))
    chart = Chart("", names, names, [dots(range(4), range(4)), Note(odd[0], (0, 0))])
    texts = [text for text in elements(chart, "text") if text.text]
    assert {text.text for text in texts} == {look.short(name) for name in odd}
    assert not elements(chart, "script")
    for text in texts:
        if text.get("text-anchor") == "end" and not text.get("transform"):
            assert float(text.get("x")) > svg.width(text.text)
