"""Variational EM. It serves every model of classes, through that model's `Family`.

Most families give the E step mean probabilities, as zero-order collapsed variational Bayes does.
Mean field's geometric means count against classes with uncertain rows, so rare ones shrink.
"""

from collections.abc import Callable
from copy import copy, deepcopy
from typing import NamedTuple

import numpy as np

from bayescrowd.data import Labels
from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.expectation import Expectation, Items, expectation_of
from bayescrowd.inference.approx.family import Family, Kept, dirichlet_mean
from bayescrowd.models.orientation import renaming

#: EM stops when no prevalence or confusion probability moves by more in one round.
TOLERANCE, MOST_ROUNDS = 2e-5, 1000
#: The first rounds choose the solution, so they go without momentum.
PLAIN_ROUNDS, MOST_MOMENTUM = 4, 0.9
#: The missing information changes slowly and costs more than a round, so it is measured seldom.
MEASURE_EVERY = 8
#: The prevalence is tilted by this share, until two rounds add under 1% to its response.
TILT, SETTLED, MOST_TILTED_ROUNDS = 0.002, 1.01, 60


class Solution(NamedTuple):
    """The annotators' distribution, the prevalence's Dirichlet parameters, and how EM ended."""

    family: Family
    prevalence: Floats
    confusion: Floats
    rounds: int
    converged: bool


def solve(
    new_family: Callable[[], Family],
    items: Items,
    data: Labels,
    *,
    report: Callable[[float], None],
    widen: bool = True,
) -> Solution:
    """Run EM from a soft majority vote, and again if it ends with the classes permuted.

    `report` is told the share of the work done. Without `widen`, only the prevalence's mean is
    right.
    """
    n_classes = data.n_classes
    vote = (1 + n_classes * np.eye(n_classes)) / (2 * n_classes)
    table = np.broadcast_to(vote, (data.n_annotators, n_classes, n_classes))
    em = _EM(new_family(), items, np.full(n_classes, 1 / n_classes), table)
    converged = em.converge(report)
    if (order := renaming(em.confusion, data)) is not None:
        em = _EM(new_family(), items, em.shares[order], em.confusion[:, order])
        converged = em.converge(report)
    prevalence = em.prior + em.counts.components
    kept = max(1 / _prevalence_response(em), em.prior.sum() / prevalence.sum()) if widen else 1.0
    return Solution(em.family, kept * prevalence, em.confusion, em.rounds, converged)


class _EM:
    """Rounds of EM, with Nesterov's momentum on the probabilities that the E step is given."""

    def __init__(self, family: Family, items: Items, weights: Floats, table: Floats) -> None:
        self.family, self.items = family, items
        self.prior = np.full(len(weights), family.prevalence_count)
        self.shares, self.confusion = weights, table
        self.kept = Kept(*np.ones((2, *table.shape[:2])))
        #: The weights and table for the next E step.
        self.ahead = (weights, table)
        self.rounds, self.streak = 0, -PLAIN_ROUNDS

    @property
    def expectation(self) -> Expectation:
        return expectation_of(self.family)

    def converge(self, report: Callable[[float], None]) -> bool:
        least = 1.0
        while self.rounds < MOST_ROUNDS:
            before = self.shares, self.confusion
            self.step(measure=self.rounds % MEASURE_EVERY == 1)
            after = self.shares, self.confusion
            change = max(np.abs(new - old).max() for new, old in zip(after, before))
            if change < TOLERANCE and self.rounds > 2 + self.expectation.rough_rounds:
                return True
            least = min(least, max(change, TOLERANCE))
            report(np.log(least) / np.log(TOLERANCE))
        return False

    def step(self, *, measure: bool = False) -> None:
        self.counts = self.expectation.counts(self.items, *self.ahead)
        if measure:
            hit_rate = np.einsum("jcc->jc", dirichlet_mean(self.confusion))
            self.kept = self.expectation.kept(self.items, *self.ahead, hit_rate, self.counts.labels)
        shares = dirichlet_mean(self.prior + self.counts.components)
        confusion = self.family.update(self.counts.labels, self.kept)
        # Momentum starts again when it has carried the table against EM's own direction.
        turned = ((confusion - self.ahead[1]) * (confusion - self.confusion)).sum() < 0
        self.streak = min(self.streak, 0) + 1 if turned else self.streak + 1
        momentum = min(max(self.streak - 1, 0) / (max(self.streak, 0) + 2), MOST_MOMENTUM)
        self.ahead = (
            _onward(self.shares, shares, momentum),
            _onward(self.confusion, confusion, momentum),
        )
        self.shares, self.confusion = shares, confusion
        self.rounds += 1


def _onward(old: Floats, new: Floats, momentum: float) -> Floats:
    return np.clip(new + momentum * (new - old), new / 2, 1)


def _prevalence_response(em: _EM) -> float:
    """How many times more the prevalence varies than it would if the true classes were known.

    It trades off against the errors of all annotators at once, which no one annotator's missing
    information shows. But a posterior's variance is its mean's response to a tilt of the prior
    (Giordano, Broderick and Jordan, 2015), so this tilts the prior and lets EM follow.
    """
    total = em.prior + em.counts.components
    sign = np.where(em.shares.argsort().argsort() % 2, -1.0, 1.0)
    direction = em.shares * (sign - sign @ em.shares)
    tilted = copy(em)
    tilted.family, tilted.streak = deepcopy(em.family), 0
    tilted.prior = em.prior + TILT * total.sum() * direction
    responses = [1.0]
    while len(responses) < MOST_TILTED_ROUNDS:
        tilted.step()
        responses.append(float(sign @ (tilted.shares - em.shares) / (TILT * sign @ direction)))
        if len(responses) > 4 and responses[-1] < SETTLED * responses[-3]:
            break
    return max(responses)
