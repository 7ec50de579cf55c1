"""Count prevalence and annotators' accuracies in whole labellings, one for each draw."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.sparse import csr_array

from bayescrowd.calibration.evidence import Evidence
from bayescrowd.calibration.link import Coefficients, Singles
from bayescrowd.data import NO_GOLD, Labels
from bayescrowd.data.labels import Floats
from bayescrowd.models.base import draw_rows
from bayescrowd.models.draws import SAMPLE_DIMS

#: Items × classes × draws are held this many at a time, so that they stay in the processor's cache.
CHUNK = 1_000_000
#: An annotator with fewer labels is topped up to this many, from the population.
LEAST_LABELS = 30
#: From this many such annotators, their further labels are drawn from a table.
LEAST_TABULATED = 10_000


class Sampled(NamedTuple):
    """Of labels that are a sample of a larger set.

    Attributes
    ----------
    labels_per_annotator
        In the whole set.
    is_typical : shape (item,)
        The items that were taken at random. The others are there for their gold or annotators.
    """

    labels_per_annotator: NDArray[np.int64]
    is_typical: NDArray[np.bool_]


class Census(NamedTuple):
    """The items' mean probabilities, and the draws and exact means of what is counted from them.

    Both have `prevalence` and `accuracy` and, with two classes, `sensitivity` and `specificity`.
    """

    probability: Floats
    draws: xr.Dataset
    means: dict[str, Floats]


def by_draw(
    link: Coefficients, evidence: Evidence, *, use_gold: bool = True
) -> Iterator[tuple[Evidence, Singles]]:
    """Runs of items in order, each with its probabilities `(item, class, draw)`."""
    n_classes = evidence.data.n_classes
    for part in evidence.runs(max(16, CHUNK // (n_classes * len(link.scale)))):
        chance, known = link.probabilities(part), part.data.gold != NO_GOLD
        if use_gold:
            chance[known] = (part.data.gold[known, None] == np.arange(n_classes))[:, :, None]
        yield part, chance


def mean_probabilities(link: Coefficients, evidence: Evidence, *, use_gold: bool = True) -> Floats:
    """Shape `(item, class)`."""
    means = [_mean(chance) for _, chance in by_draw(link, evidence, use_gold=use_gold)]
    return np.concatenate(means) if means else np.zeros(evidence.probability.shape)


def draw_classes(chance: Singles, rng: np.random.Generator) -> NDArray[np.int16]:
    """One class for each `(item, draw)`."""
    left = rng.random(chance[:, 0].shape, np.float32)
    classes = np.zeros(left.shape, np.int16)
    for c in range(chance.shape[1] - 1):
        left -= chance[:, c]
        classes += left >= 0
    return classes


def take_census(
    link: Coefficients, evidence: Evidence, seed: int, sampled: Sampled | None = None
) -> Census:
    """Count in every labelling. The draws allow for what a sample leaves unseen."""
    data, rng, n_draws = evidence.data, np.random.default_rng([seed, 2]), len(link.scale)
    k, means = data.n_classes, []
    members = np.zeros((k, n_draws))
    # With two classes, the right labels are kept apart by class.
    kinds = 2 if k == 2 else 1
    counts = np.zeros((data.n_annotators * kinds, n_draws), np.float32)
    typical, done = np.ones(data.n_items, bool) if sampled is None else sampled.is_typical, 0
    for part, chance in by_draw(link, evidence):
        means.append(_mean(chance))
        is_class = draw_classes(chance, rng) == np.arange(k, dtype=np.int16)[:, None, None]
        is_class = is_class.astype(np.float32)
        counted, done = typical[done : done + len(chance)], done + len(chance)
        members += counted.astype(np.float32) @ is_class
        some = part.data
        present, row = np.unique(some.annotator * kinds + some.label % kinds, return_inverse=True)
        cells = np.ones(len(row), np.float32), (row, some.label * some.n_items + some.item)
        said = csr_array(cells, shape=(len(present), some.n_items * k))
        counts[present] += said @ is_class.reshape(-1, n_draws)
    probability, right = np.concatenate(means), counts.reshape(data.n_annotators, kinds, n_draws)

    if sampled is not None:
        members = rng.standard_gamma(members)
    draws: dict[str, tuple[str, NDArray[np.floating]]] = {
        "prevalence": ("truth", members / members.sum(axis=0))
    }
    exact = {"prevalence": probability[typical].mean(axis=0)}
    n = data.labels_per_annotator
    more = np.maximum(n if sampled is None else sampled.labels_per_annotator, LEAST_LABELS) - n
    expected = np.bincount(data.annotator, probability[data.item, data.label], data.n_annotators)
    exact["accuracy"], rates = _rates(right.sum(axis=1), n[:, None], more, rng, expected)
    draws["accuracy"] = ("annotator", rates)
    if k == 2:
        for name, c in (("sensitivity", 1), ("specificity", 0)):
            trials = right[:, c] + _given(data, 1 - c)[:, None] - right[:, 1 - c]
            unseen = np.maximum(
                more * exact["prevalence"][c], LEAST_LABELS / 2 - trials.mean(axis=1)
            )
            exact[name], rates = _rates(right[:, c], trials, unseen.round().astype(int), rng)
            draws[name] = ("annotator", rates)
    # Shares of a few labels take few values, so they are saved compressed.
    encoding = {"zlib": bool(np.median(n + more) <= LEAST_LABELS)}
    variables = {
        name: xr.Variable((*SAMPLE_DIMS, dim), v.T[None], encoding=encoding)
        for name, (dim, v) in draws.items()
    }
    return Census(probability, xr.Dataset(variables, {"chain": [0], "draw": range(n_draws)}), exact)


def _mean(chance: Singles) -> Floats:
    mean = np.einsum("ics->ic", chance).astype(float, order="C")
    return mean / mean.sum(axis=1, keepdims=True)


def _given(data: Labels, label: int) -> NDArray[np.float32]:
    return np.bincount(data.annotator, data.label == label, data.n_annotators).astype(np.float32)


def _rates(
    right: Singles,
    trials: NDArray[np.number],
    more: NDArray[np.int64],
    rng: np.random.Generator,
    expected: Floats | None = None,
) -> tuple[Floats, Singles]:
    """Each annotator's share of right labels among `trials` and `more`: its mean, and its draws.

    The further labels come from a beta-binomial whose population is matched to the moments of all
    annotators, and is worth from 2 to `LEAST_LABELS` labels. `expected` is the exact mean of
    `right`, if that is known.
    """
    count, some = np.maximum(trials, 1), np.broadcast_to(trials > 0, right.shape)
    n_some = np.maximum(some.sum(axis=0), 1)
    shares = right / count.astype(np.float32)
    usual = ((shares.sum(axis=0) + 0.5 * ~some.any(axis=0)) / n_some).clip(0.01, 0.99)
    scatter = (((shares - usual) ** 2 * some).sum(axis=0) / n_some).mean() / (
        usual * (1 - usual)
    ).mean()
    by_chance = ((some / count).sum(axis=0) / n_some).mean()
    strength = np.clip((1 - scatter) / max(scatter - by_chance, 1e-9), 2, LEAST_LABELS)

    expected = right.mean(axis=1, dtype=float) if expected is None else expected
    seen = trials.mean(axis=1, dtype=float)
    mean = (
        expected + more * (expected + strength * usual.mean()) / (seen + strength)
    ) / np.maximum(seen + more, 1)
    few = more > 0
    further = _further(right[few], trials[few], more[few, None], strength * usual, strength, rng)
    shares[few] = (right[few] + further) / (trials[few] + more[few, None])
    return mean, shares


def _further(
    right: Singles,
    trials: NDArray[np.number],
    more: NDArray[np.int64],
    prior_right: Floats,
    prior_trials: float,
    rng: np.random.Generator,
) -> NDArray[np.integer]:
    """Beta-binomial counts `(annotator, draw)` of the right labels among `more`."""
    size = 1 + LEAST_LABELS
    if len(right) < LEAST_TABULATED or max(trials.max(), more.max()) >= size:
        hits, total = right + prior_right, trials + prior_trials
        return rng.binomial(more, rng.beta(hits, total - hits))
    # So many annotators have few different records, and each record's chances are worked out once.
    record = (more.astype(np.int32) * size + trials.astype(np.int32)) * size + right.astype(
        np.int32
    )
    is_seen = np.bincount(record.ravel()) > 0
    n, tried, hit = (x[:, None] for x in np.unravel_index(np.flatnonzero(is_seen), [size] * 3))
    places, x, found = np.cumsum(is_seen) - 1, np.arange(LEAST_LABELS), []
    for prior, records in zip(prior_right, record.T):
        a, b = hit + prior, tried - hit + prior_trials - prior
        ratios = np.maximum(n - x, 0) * (a + x) / ((x + 1) * (b + np.maximum(n - x - 1, 0)))
        chances = np.cumprod(np.insert(ratios, 0, 1, axis=1), axis=1)
        found.append(draw_rows(chances, (places[records],), rng))
    return np.stack(found, axis=1)
