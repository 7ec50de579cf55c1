"""Dawid and Skene's model in plain PyMC. Run: python models/dawid_skene.py labels.csv"""

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from common import encode, main, observe


def build(frame: pd.DataFrame) -> pm.Model:
    """Independent Dirichlet confusion rows for every annotator."""
    votes = encode(frame)
    n_classes = len(votes.coords["truth"])
    with pm.Model(coords=votes.coords) as model:
        prevalence = pm.Dirichlet("prevalence", np.full(n_classes, 3.0), dims="truth")
        counts = np.where(np.eye(n_classes), 4.8, 3.2 / (n_classes - 1))
        confusion = pm.Dirichlet("confusion", counts, dims=("annotator", "truth", "label"))
        observe(votes, pt.log(prevalence), pt.log(confusion)[votes.annotator, :, votes.label])
    return model


if __name__ == "__main__":
    main(build)
