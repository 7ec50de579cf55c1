"""The hierarchical model in plain PyMC. Run: python models/hierarchical.py labels.csv"""

from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from common import Votes, encode, main, observe
from scipy.linalg import helmert


def annotator_logits(votes: Votes) -> Any:
    """The annotators' priors. Returns logits `(truth, label, annotator)`."""
    n_classes = len(votes.coords["truth"])
    # Orthonormal rows that each sum to zero, shape (contrast, label).
    basis = helmert(n_classes)

    skill = pm.Normal("skill", 2.0 + max(0, np.log((n_classes - 1) / 7)), 0.5)
    # Signed, which for symmetric effects is the same as half-normal.
    scale = pm.Normal("scale_z", 0, [1.0, 0.5, 0.2]) * [1, 1, n_classes > 2]
    pm.Deterministic("scale", abs(scale))
    ability = pm.Normal("ability_z", dims="annotator")
    bias = pm.Normal("bias_z", dims=("contrast", "annotator"))
    residual = pm.Normal("residual_z", dims=("truth", "contrast", "annotator"))
    # The residuals' mean over true classes is one more bias, so it is sampled with the bias.
    together = pt.sqrt(scale[1] ** 2 + scale[2] ** 2 / n_classes + 1e-12)
    effect = scale[0] * ability * basis.T[:, :, None] + together * bias
    effect += scale[2] * (residual - residual.mean(axis=0))

    # population ~ Normal(skill * I, 0.4), sampled with the crowd's mean effect added to it.
    share = np.bincount(votes.annotator, votes.count[votes.item], len(votes.coords["annotator"]))
    offset = (effect * share / share.sum()).sum(axis=2).T
    crowd = pm.Normal("crowd_z", skill * basis + offset, 0.4, dims=("contrast", "truth"))
    return basis.T @ ((crowd - offset).T[:, :, None] + effect)


def build(frame: pd.DataFrame) -> pm.Model:
    """Annotators vary around a population confusion matrix."""
    votes = encode(frame)
    with pm.Model(coords=votes.coords) as model:
        counts = np.full(len(votes.coords["truth"]), 10.0)
        prevalence = pm.Dirichlet("prevalence", counts, dims="truth")
        table = pt.special.log_softmax(annotator_logits(votes), axis=1).transpose(2, 0, 1)
        hits = pt.exp(table).diagonal(axis1=1, axis2=2)
        pm.Deterministic("accuracy", hits @ prevalence, dims="annotator")
        observe(votes, pt.log(prevalence), table[votes.annotator, :, votes.label])
    return model


if __name__ == "__main__":
    main(build)
