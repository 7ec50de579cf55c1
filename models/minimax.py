"""The Bayesian minimax-entropy model in plain PyMC. Run: python models/minimax.py labels.csv"""

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from common import encode, main, observe
from hierarchical import annotator_logits
from scipy.linalg import helmert


def build(frame: pd.DataFrame) -> pm.Model:
    """Each item pulls every annotator towards some labels."""
    votes = encode(frame, merge=False)
    n_items, n_classes = votes.allowed.shape
    with pm.Model(coords=votes.coords | {"item": range(n_items)}) as model:
        prevalence = pm.Dirichlet("prevalence", np.full(n_classes, 10.0), dims="truth")
        sigma = annotator_logits(votes).transpose(2, 0, 1)
        contrasts = pm.Normal("confusability_z", dims=("contrast", "item"))
        tau = 0.4 * contrasts.T @ helmert(n_classes)
        table = pt.special.log_softmax(sigma[votes.annotator] + tau[votes.item, None, :], axis=2)
        observe(votes, pt.log(prevalence), table[np.arange(len(votes.label)), :, votes.label])
    return model


if __name__ == "__main__":
    main(build)
