"""How accuracy grows with the number of labels an item."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bayescrowd.calibration.census import mean_probabilities
from bayescrowd.data import NO_GOLD, Labels
from bayescrowd.decisions.new_items import class_probabilities
from bayescrowd.models.draws import each_draw
from bayescrowd.posterior.predictor import Treatment
from bayescrowd.result.fit import Fit

SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 25)
DRAWS, ITEMS_A_DRAW, LINK_DRAWS = 10, 150, 50


def accuracy_by_labels(fit: Fit) -> pd.Series:
    """The expected accuracy of new items that have 1, 2, 3... labels from this crowd.

    Items are simulated from the posterior, with annotators picked in their present shares of
    the work. They are scored as real items would be, so any calibration limits the result.
    """
    model, data = fit.require_posterior("the labels that an item needs"), fit.data
    rng = np.random.default_rng(fit.settings.seed)
    shares, longest = data.labels_per_annotator / data.n_labels, SIZES[-1]
    annotators, labels = [], []
    for params in each_draw(fit.posterior, DRAWS):
        picked = np.sort(rng.choice(data.n_annotators, (ITEMS_A_DRAW, longest), p=shares), axis=1)
        item = np.arange(ITEMS_A_DRAW).repeat(longest)
        design = _like(data, item, picked.ravel(), np.zeros(picked.size))
        annotators.append(picked)
        labels.append(model.simulate(params, design, rng).labels.label.reshape(picked.shape))
    annotator, label = np.concatenate(annotators), np.concatenate(labels)

    # Every size takes the first labels of the same items, which keeps the curve smooth.
    turn = rng.random(label.shape).argsort(axis=1)
    size, item, column = np.nonzero(turn < np.array(SIZES)[:, None, None])
    batch = _like(data, size * len(label) + item, annotator[item, column], label[item, column])
    if fit.calibration:
        # An annotator who is picked again stands for another one like them.
        first_stage = replace(fit.predictor, treatment=Treatment(fit.predictor.treatment.discount))
        probability = first_stage.probabilities(batch, draws=2 * DRAWS)
        evidence = fit.calibration.evidence(fit.predictor, batch, probability)
        link = fit.calibration.coefficients(fit.predictor, evidence).thinned(LINK_DRAWS)
        confidence = mean_probabilities(link, replace(evidence, shares_repeats=False)).max(axis=1)
    else:
        confidence = class_probabilities(fit, batch, draws=2 * DRAWS).max(axis=1)
    # A further label can always be ignored, so it never does harm.
    accuracy = np.maximum.accumulate(confidence.reshape(len(SIZES), -1).mean(axis=1))
    return pd.Series(accuracy, pd.Index(SIZES, name="labels"), name="accuracy")


def _like(data: Labels, item: np.ndarray, annotator: np.ndarray, label: np.ndarray) -> Labels:
    n_items = int(item[-1]) + 1
    return replace(
        data,
        item=item.astype(np.int32),
        annotator=annotator.astype(np.int32),
        label=label.astype(np.int32),
        items=pd.RangeIndex(n_items).astype("str"),
        gold=np.full(n_items, NO_GOLD, np.int32),
        item_prior=None,
        inclusion=None,
    )
