"""A rough solution from the votes, near which chains start."""

import numpy as np

from bayescrowd.data import Labels
from bayescrowd.data.labels import Floats
from bayescrowd.data.votes import label_counts, vote_shares


def rough_solution(data: Labels, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Prevalence and confusion drawn near what the votes suggest, the right way round."""
    shares = vote_shares(data)
    counts = label_counts(data, shares)
    crowd = counts.sum(axis=0) + 1 + 2 * np.eye(data.n_classes)
    confusion = rng.gamma(counts + 1 + 10 * crowd / crowd.sum(axis=1, keepdims=True))
    return rng.dirichlet(shares.sum(axis=0) + 5), confusion / confusion.sum(axis=2, keepdims=True)
