"""How much of the exact posterior lies inside NUTS's intervals for beta-binomial's means.

    python -m benchmarks.gibbs

Simulation-based calibration scores each interval by one true value, so it takes thousands of runs
to see a point of coverage. Here a long Gibbs run, which shares no code with NUTS, scores it by the
whole posterior. Each run starts at the true parameters, which are a draw from that posterior.
"""

import numpy as np
from scipy.special import betaln, expit, logit

import bayescrowd as bc
from bayescrowd.data.labels import Floats
from bayescrowd.inference.mixing import bulk_ess
from bayescrowd.inference.nuts.chains import sample
from bayescrowd.inference.settings import Settings
from bayescrowd.models.beta_binomial import RATES
from bayescrowd.models.draws import each_draw
from benchmarks.common import show
from benchmarks.sbc import CASES, N_ITEMS, design

SIMULATIONS, SWEEPS = 100, 20_000
MODEL = bc.BetaBinomial()


def gibbs(votes: Floats, truths: list[dict], rng: np.random.Generator) -> Floats:
    """Draws `(sweep, crowd, truth)` of the means, for votes `(crowd, item, annotator, label)`."""
    mean, scale, rate = (
        np.array([[truth[f"{name}{part}"] for name in RATES] for truth in truths])
        for part in ("_mean", "_scale", "")
    )
    share = np.array([truth["positive_rate"] for truth in truths])
    point = np.array([logit(mean), np.log(scale - MODEL.scale_minimum)])
    n_labels = votes.sum(axis=(1, 3))
    weights, flat = n_labels / (n_labels + 20), votes.reshape(*votes.shape[:2], -1)

    def prior_counts(point: Floats) -> tuple[Floats, Floats]:
        size = MODEL.scale_minimum + np.exp(point[1])
        return (expit(point[0]) * size)[..., None], (expit(-point[0]) * size)[..., None]

    def density(point: Floats, hits: Floats, misses: Floats) -> Floats:
        a, b = prior_counts(point)
        prior = np.log(a * b / (a + b) ** (3 + MODEL.scale_shape))[..., 0] + point[1]
        return prior + (betaln(a + hits, b + misses) - betaln(a, b)).sum(axis=-1)

    draws = np.empty((SWEEPS, *mean.shape))
    for sweep in range(SWEEPS):
        rate = rate.clip(1e-15, 1 - 1e-15)
        said = (1 - rate[:, 1]) / rate[:, 0], rate[:, 1] / (1 - rate[:, 0])
        odds = flat @ np.log(np.stack(said, axis=-1)).reshape(len(flat), -1, 1)
        positive = rng.random(flat.shape[:2]) < expit(logit(share)[:, None] + odds[..., 0])
        counts = (np.stack([~positive, positive], axis=1) @ flat).reshape(*rate.shape, 2)
        hits, misses = np.einsum("ncjc->ncj", counts), np.einsum("ncjc->ncj", counts[..., ::-1])
        moved = point + rng.normal(0, 0.8, point.shape)
        gain = density(moved, hits, misses) - density(point, hits, misses)
        point = np.where(np.log(rng.random(gain.shape)) < gain, moved, point)
        a, b = prior_counts(point)
        rate = rng.beta(a + hits, b + misses)
        share = rng.beta(1 + positive.sum(axis=1), 1 + (~positive).sum(axis=1))
        upright = (weights * (rate.sum(axis=1) - 1)).sum(axis=1) >= 0
        draws[sweep] = np.where(upright[:, None], expit(point[0]), expit(-point[0, :, ::-1]))
    return draws


def main() -> None:
    rng, case = np.random.default_rng(0), CASES[0]
    layout = design(case.n_classes, case.n_annotators, rng)
    truths = [dict(truth) for truth in each_draw(MODEL.sample_prior(layout, SIMULATIONS, rng))]
    votes, found = np.zeros((SIMULATIONS, N_ITEMS, case.n_annotators, 2)), []
    for seed, truth in enumerate(truths):
        labels = MODEL.simulate(truth, layout, rng).labels
        votes[seed, labels.item, labels.annotator, labels.label] = 1
        settings = Settings("nuts", seed, case.n_draws, chains=1, progress=False)
        posterior = sample(MODEL, labels, settings).posterior
        found.append([posterior[f"{name}_mean"].to_numpy()[0] for name in RATES])
    exact, (low, high) = gibbs(votes, truths, rng), np.quantile(found, [0.05, 0.95], axis=-1)
    inside = 100 * ((low <= exact) & (exact <= high)).mean(axis=(0, 2))
    ess = bulk_ess(np.reshape(found, (-1, 1, case.n_draws))).reshape(-1, 2).min(axis=1)
    kinds = {"all": ess > 0, "ESS of 100 or more": ess >= 100, "ESS under 100": ess < 100}
    rows = [
        {
            "runs": name,
            "number": int(some.sum()),
            "inside the 90% interval, %": float(inside[some].mean()),
            "standard error": float(inside[some].std() / np.sqrt(some.sum())),
        }
        for name, some in kinds.items()
    ]
    show("beta-binomial's population means: the Gibbs posterior inside NUTS's intervals", rows)


if __name__ == "__main__":
    main()
