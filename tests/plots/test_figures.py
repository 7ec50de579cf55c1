"""The figures of the two sources draw the numbers in the fit, for any crowd and any text."""

import io
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import bayescrowd as bc
from bayescrowd import plots
from bayescrowd.inference.settings import Settings
from benchmarks.common import fit_alone
from tests.crowds import crowd

OF_A_POSTERIOR = [
    partial(plots.plot_densities, rate="sensitivity"),
    plots.plot_vote_patterns,
    plots.plot_population,
    plots.plot_confusion,
    plots.plot_sensitivity_specificity,
    plots.plot_shrinkage,
]


def approximate(labels):
    return fit_alone(bc.BetaBinomial(), labels, Settings("approx", draws=100, progress=False))


@pytest.fixture(scope="module")
def few():
    return approximate(bc.example("dentists"))


@pytest.fixture(scope="module")
def many():
    return approximate(crowd(1500, np.linspace(0.55, 0.95, 800), per_item=5).labels)


@pytest.fixture(scope="module")
def descent(small_crowd):
    return fit_alone(bc.MinimaxDescent(rounds=4), small_crowd.labels, Settings())


def drawn(plot, fit, **options):
    ax = Figure(layout="constrained").subplots()
    assert plot(fit, ax=ax, **options) is ax
    return ax


def tick_texts(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def dots(ax, label):
    return next(c for c in ax.collections if c.get_label() == label).get_offsets().data


@pytest.mark.filterwarnings("error")
def test_an_accuracy_that_the_gold_settles_can_be_drawn(quick):
    made = crowd(40, [0.8] * 3)
    fit = quick(made.labels, "auto", gold=pd.Series(made.truth, made.labels.items))
    (curve,) = drawn(plots.plot_densities, fit, annotators="a0").lines
    peak = curve.get_xdata()[curve.get_ydata().argmax()]
    assert peak == pytest.approx(fit.annotators["gold_accuracy"]["a0"], abs=0.001)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("plot", OF_A_POSTERIOR)
@pytest.mark.parametrize("size", ["few", "many"])
def test_tick_labels_stay_apart_with_5_annotators_and_with_800(plot, size, request):
    ax = drawn(plot, request.getfixturevalue(size))
    ax.figure.draw_without_rendering()

    for labels in (ax.get_xticklabels(), ax.get_yticklabels()):
        boxes = [label.get_window_extent().shrunk(0.8, 0.8) for label in labels]
        assert not any(a.overlaps(b) for a, b in pairwise(boxes))
    assert len(ax.texts) <= 10
    assert ax.get_xlabel() and ax.get_ylabel()


def test_users_text_stays_text():
    frame = crowd(40, [0.7, 0.8, 0.9]).frame
    frame = frame.assign(
        item=r"$\bad{$" + frame["item"],
        annotator=r"_$\bad{$" + frame["annotator"],
        label=r"$\bad{$" + frame["label"],
    )
    fit = approximate(bc.read(frame))
    minimax = fit_alone(bc.MinimaxDescent(rounds=1), fit.data, Settings())
    one = partial(plots.plot_confusion, annotator=fit.data.annotators[0])

    for plot, source in [(p, fit) for p in (*OF_A_POSTERIOR, one)]:
        drawn(plot, source).figure.savefig(io.BytesIO(), format="svg")
    drawn(plots.plot_confusability, minimax).figure.savefig(io.BytesIO(), format="svg")

    key = drawn(plots.plot_densities, fit).get_legend()
    assert [text.get_text() for text in key.get_texts()] == list(fit.data.annotators)


def test_a_density_has_unit_area_and_the_posterior_mean(few):
    ax = drawn(plots.plot_densities, few, rate="specificity", annotators=["dentist_5", "dentist_2"])

    for line, name in zip(ax.lines, ["dentist_5", "dentist_2"], strict=True):
        x, y = line.get_xdata(), line.get_ydata().filled(0)
        assert np.trapezoid(y, x) == pytest.approx(1, abs=0.01)
        mean = few.annotators.loc[name, "specificity"]
        assert np.average(x, weights=y) == pytest.approx(mean, abs=1e-3)


def test_many_densities_become_sorted_rows(many):
    ax = drawn(plots.plot_densities, many)

    assert len(ax.images[0].get_array()) == many.data.n_annotators
    np.testing.assert_allclose(ax.lines[0].get_xdata(), np.sort(many.annotators["accuracy"]), 1e-4)


def test_every_dentist_pattern_has_a_row_and_two_votes_can_win(few):
    ax = drawn(plots.plot_vote_patterns, few)

    rows = [text.replace(" ", "") for text in tick_texts(ax)]
    assert (len(rows), rows[0], rows[-1]) == (32, "00000×1,880", "11111×100")
    overruled = (few.items["label"] != few.items["majority"]).sum()
    assert f"on {overruled} of 3,869 items" in ax.get_title("left")
    assert "90% interval" in ax.get_xlabel()


def test_recalibrated_patterns_lose_the_models_intervals(few):
    summary = few.idata["item_summary"].to_dataset()
    softened = replace(
        few, item_summary=summary.assign(probability=0.1 + 0.8 * summary.probability)
    )

    assert "interval" not in drawn(plots.plot_vote_patterns, softened).get_xlabel()


def test_gold_items_are_no_vote_pattern(few):
    gold = np.where(few.data.votes[:, 1] == 5, 0, -1)
    ax = drawn(plots.plot_vote_patterns, replace(few, data=few.data.with_gold(gold)))

    assert len(tick_texts(ax)) == 31


def test_cross_hairs_mark_the_truth(few):
    ax = drawn(plots.plot_population, few, rate="specificity", truth=(0.8, 12))

    assert (ax.lines[0].get_xdata()[0], ax.lines[1].get_ydata()[0]) == (0.8, 12)
    means = few.posterior["specificity_mean"].to_numpy().ravel()
    np.testing.assert_allclose(ax.collections[0].get_offsets()[:, 0], means)


def test_confusion_has_the_truth_down_the_side(few):
    table = drawn(plots.plot_confusion, few, annotator="dentist_1").images[0].get_array()

    rates = few.annotators.loc["dentist_1"]
    assert table[0, 0] == pytest.approx(rates["specificity"], abs=1e-5)
    assert table[1, 0] == pytest.approx(1 - rates["sensitivity"], abs=1e-5)


def test_the_crowds_confusion_counts_each_label_once():
    rows = [(i, "busy", i % 2) for i in range(6)] + [(0, "idle", 1), (1, "idle", 0)]
    labels = bc.read(pd.DataFrame(rows, columns=["item", "annotator", "label"]))
    fit = fit_alone(bc.Majority(), labels.with_gold(np.arange(6) % 2), Settings())

    np.testing.assert_allclose(
        drawn(plots.plot_confusion, fit).images[0].get_array(), [[0.75, 0.25], [0.25, 0.75]]
    )


def test_a_contrarian_among_many_is_named_below_the_chance_line():
    fit = approximate(crowd(300, [0.1] + [0.85] * 39, per_item=10).labels)
    ax = drawn(plots.plot_sensitivity_specificity, fit)

    (name,) = ax.texts[1:]
    assert name.get_text() == "a0"
    assert sum(name.xy) < 1


def test_short_records_shrink_towards_the_crowd(many):
    ax = drawn(plots.plot_shrinkage, many)

    assert dots(ax, "Estimate")[:, 1].std() < 0.7 * dots(ax, "Raw record")[:, 1].std()


def test_confusability_starts_with_the_most_misleading_item(descent):
    ax = drawn(plots.plot_confusability, descent, most=7)

    tau = descent.idata["item_summary"]["confusability"].to_pandas()
    pull = tau.max(axis=1) - [tau.loc[i, label] for i, label in descent.items["label"].items()]
    assert tick_texts(ax) == list(pull.nlargest(7).index)
    np.testing.assert_allclose(ax.images[0].get_array(), tau.loc[tick_texts(ax)])


def test_the_objective_is_the_trace(descent):
    line = drawn(plots.plot_objective, descent).lines[0]

    np.testing.assert_array_equal(line.get_ydata(), descent.idata["trace"]["objective"])


@pytest.mark.parametrize(
    ("plot", "source", "options", "remedy"),
    [
        (plots.plot_densities, "descent", {}, "Bayesian"),
        (plots.plot_densities, "few", {"rate": "speed"}, "'sensitivity'"),
        (plots.plot_densities, "few", {"annotators": []}, "at least one"),
        (plots.plot_confusion, "few", {"annotator": "nobody"}, "'dentist_1'"),
        (plots.plot_confusability, "few", {}, "minimax"),
        (plots.plot_confusability, "descent", {"most": 0}, "at least one"),
        (plots.plot_objective, "few", {}, "dawid-skene-em"),
        (plots.plot_population, "descent", {}, "beta-binomial"),
        (plots.plot_sensitivity_specificity, "descent", {}, "two classes"),
    ],
)
def test_a_figure_that_does_not_apply_says_what_would(plot, source, options, remedy, request):
    with pytest.raises(bc.DataError, match=remedy):
        plot(request.getfixturevalue(source), **options)
