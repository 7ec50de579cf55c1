"""The item-response model in plain PyMC. Run: python models/item_response.py labels.csv"""

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from common import encode, main, observe
from hierarchical import annotator_logits
from scipy.stats import norm

N_NODES = 12


def build(frame: pd.DataFrame) -> pm.Model:
    """Items differ in difficulty, which is integrated out on a grid."""
    votes = encode(frame)
    n_classes = len(votes.coords["truth"])
    nodes = np.linspace(-np.sqrt(N_NODES), np.sqrt(N_NODES), N_NODES)
    node_weights = norm.pdf(nodes) / norm.pdf(nodes).sum()
    with pm.Model(coords=votes.coords) as model:
        prevalence = pm.Dirichlet("prevalence", np.full(n_classes, 2.0), dims="truth")
        expertise = annotator_logits(votes).transpose(2, 0, 1)
        difficulty = pm.HalfNormal("difficulty_scale", 1.0) * nodes

        # (annotator, truth, node, label)
        logit = expertise[:, :, None, :] - difficulty[:, None] * np.eye(n_classes)[:, None, :]
        table = pt.special.log_softmax(logit, axis=3).reshape((-1, n_classes * N_NODES, n_classes))
        log_weights = pt.log(prevalence[:, None] * node_weights).ravel()
        observe(votes, log_weights, table[votes.annotator, :, votes.label])
    return model


if __name__ == "__main__":
    main(build)
