"""The ordinal model in plain PyMC. Run: python models/ordinal.py labels.csv"""

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from common import encode, main, observe
from scipy.linalg import helmert


def build(frame: pd.DataFrame) -> pm.Model:
    """Ordered classes. Labels are numbers, or a categorical column in the scale's order."""
    if not isinstance(frame["label"].dtype, pd.CategoricalDtype):
        order = sorted(frame["label"].unique(), key=float)
        frame = frame.assign(label=pd.Categorical(frame["label"], order))
    votes = encode(frame)
    n_classes = len(votes.coords["truth"])
    # Orthonormal rows that each sum to zero, shape (contrast, label).
    basis = helmert(n_classes)
    # Whether the way from truth c to label k takes step m. Every miss takes step 0.
    c, k, m = np.indices((n_classes,) * 3)
    takes = np.where(m == 0, c != k, (np.minimum(c, k) < m) & (m <= np.maximum(c, k)))
    share = np.bincount(votes.annotator, votes.count[votes.item], len(votes.coords["annotator"]))
    share /= share.sum()

    with pm.Model(coords=votes.coords) as model:
        prevalence = pm.Dirichlet("prevalence", np.full(n_classes, 10.0), dims="truth")
        scale = pm.HalfNormal("scale", [1.0, 1.0, 0.5])
        precision = pt.exp(scale[0] * pm.Normal("precision_z", dims="annotator"))
        leniency = scale[1] * pm.Normal("leniency_z", dims="annotator")
        habit = basis.T @ (scale[2] * pm.Normal("habit_z", dims=("contrast", "annotator")))
        liking = habit + np.linspace(-1, 1, n_classes)[:, None] * leniency
        pm.Deterministic("precision", precision, dims="annotator")
        pm.Deterministic("leniency", leniency, dims="annotator")

        # log(step) ~ Normal(log(3 / K), 1), log(curve) ~ Normal(log(3 / K^2), 1) and
        # popularity ~ Normal(0, 0.5), each sampled with the crowd's mean effect added to it.
        sharpening, mean_liking = pt.log(precision) @ share, basis @ liking @ share
        crowd_step = pm.Normal("crowd_step_z", np.log(3 / n_classes) + sharpening, 1, dims="label")
        crowd_curve = pm.Normal("crowd_curve_z", np.log(3 / n_classes**2) + sharpening, 1)
        crowd_liking = pm.Normal("crowd_liking_z", mean_liking, 0.5, dims="contrast")
        step = pm.Deterministic("step", pt.exp(crowd_step - sharpening), dims="label")
        curve = pm.Deterministic("curve", pt.exp(crowd_curve - sharpening))
        popularity = basis.T @ (crowd_liking - mean_liking)

        # (annotator, truth, label)
        distance = (takes * step).sum(axis=2) + curve * (c - k)[..., 0] ** 2
        logit = (popularity + liking.T)[:, None, :] - precision[:, None, None] * distance
        table = pt.special.log_softmax(logit, axis=2)
        observe(votes, pt.log(prevalence), table[votes.annotator, :, votes.label])
    return model


if __name__ == "__main__":
    main(build)
