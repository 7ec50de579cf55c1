"""Carpenter's beta-binomial model in plain PyMC. Run: python models/beta_binomial.py labels.csv"""

import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from common import encode, main, observe


def build(frame: pd.DataFrame) -> pm.Model:
    """Two classes, with a population of sensitivities and one of specificities."""
    votes = encode(frame)
    with pm.Model(coords=votes.coords) as model:
        positive = pm.Beta("positive_rate", 1, 1)
        rates = []
        for name in "specificity", "sensitivity":
            # Swapping the classes fits equally well, so start on the side of competence.
            mean = pm.Beta(f"{name}_mean", 1, 1, initval=0.8)
            scale = pm.Pareto(f"{name}_scale", 1.5, 1.0, initval=8.0)
            rates.append(pm.Beta(name, mean * scale, (1 - mean) * scale, dims="annotator"))
        specificity, sensitivity = rates
        # Shape (label, truth, annotator).
        table = pt.log(pt.stack([[specificity, 1 - sensitivity], [1 - specificity, sensitivity]]))
        weights = pt.log(pt.stack([1 - positive, positive]))
        observe(votes, weights, table[votes.label, :, votes.annotator])
    return model


if __name__ == "__main__":
    main(build)
