"""The scalar model in plain PyMC. Run: python models/scalar.py ratings.csv"""

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from common import main
from scipy.stats import cauchy

BLUNDER_RATE = 0.001


def build(frame: pd.DataFrame) -> pm.Model:
    """Real-valued ratings, modelled in standard units."""
    items, annotators = pd.Categorical(frame["item"]), pd.Categorical(frame["annotator"])
    item, annotator = items.codes.astype(int), annotators.codes.astype(int)
    rating = frame["label"].astype(float)
    gold = np.full(len(items.categories), np.nan)
    if "gold" in frame:
        gold[item] = frame["gold"].astype(float)
    known = ~np.isnan(gold)

    # Wild ratings do not set the units, and the chance of a tie sets the least noise.
    low, high = rating.quantile([0.1, 0.9])
    near = rating[rating.between(2 * low - high, 2 * high - low)] if high > low else rating
    centre, unit = near.mean(), near.std(ddof=0)
    counts, n = rating.value_counts(), len(rating)
    floor = max((counts * (counts - 1)).sum() / (n * (n - 1)), 1e-3)
    y, gold = (rating.to_numpy() - centre) / unit, np.nan_to_num((gold - centre) / unit)

    with pm.Model(coords={"item": items.categories, "annotator": annotators.categories}) as model:
        scale = pm.HalfNormal("scale", [0.5, 0.2, 0.5])
        # Only gold can show what the whole crowd shares.
        crowd = 0.5 * known.any() * pm.Normal("crowd_z", shape=2)
        # Each effect is sampled at a width that cancels: non-centred for an annotator with few
        # ratings, and centred for one with many.
        n_ratings = np.bincount(annotator, minlength=len(annotators.categories))
        width = [pt.sqrt(1 + 4 * n_ratings * scale[effect] ** 2) for effect in range(3)]
        bias_z = pm.Normal("bias_z", 0, width[0], dims="annotator") / width[0]
        gain_z = pm.StudentT("gain_z", 3, sigma=width[1], dims="annotator") / width[1]
        noise_z = pm.Normal("noise_z", 0, width[2], dims="annotator") / width[2]
        bias, gain = crowd[0] + scale[0] * bias_z, 1 + crowd[1] + scale[1] * gain_z
        own = pm.LogNormal("typical_noise", -1, 1) * pt.exp(scale[2] * noise_z)
        noise = pt.sqrt(floor**2 + own**2)

        # Values are sampled as the crowd sees them: level + stretch * value.
        stretch = pt.sqrt((gain[annotator] ** 2).mean())
        level = (gain * bias)[annotator].mean() / stretch
        mean, spread = pm.Normal("seen_mean_z"), pm.LogNormal("seen_scale_z", -0.5, 1)
        mu, sigma = pt.where(known, 0, mean), pt.where(known, 1, spread)
        seen = pm.StudentT("seen_z", np.float64(10), mu=mu, sigma=sigma, dims="item")
        # The raters of a gold item agree on its gold plus an error that they share.
        shared_error = known.any() * pm.HalfNormal("shared_error_z")
        value = pt.where(known, gold + shared_error * seen, (seen - level) / stretch)

        expected = bias[annotator] + gain[annotator] * value[item]
        sound = np.log1p(-BLUNDER_RATE) + pm.logp(pm.Normal.dist(expected, noise[annotator]), y)
        blunder = np.log(BLUNDER_RATE) + cauchy.logpdf(y, 0, 5)
        pm.Potential("labels", pt.logaddexp(sound, blunder).sum())

        pm.Deterministic("value", centre + unit * value, dims="item")
        pm.Deterministic("bias", unit * bias, dims="annotator")
        pm.Deterministic("noise", unit * noise, dims="annotator")
        pm.Deterministic("gain", gain, dims="annotator")
    return model


if __name__ == "__main__":
    main(build)
