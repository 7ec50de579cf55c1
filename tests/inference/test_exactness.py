"""NUTS samples the right posterior, however good or bad its coordinates are."""

import math

import numba
import numpy as np
import pytest
from scipy import stats

import bayescrowd as bc
from bayescrowd.inference import mixing
from bayescrowd.inference.density.native import SIGNATURE, Native
from bayescrowd.inference.density.target import target_of
from bayescrowd.inference.nuts import chains
from bayescrowd.inference.nuts.centring import NO_CENTRING
from bayescrowd.inference.nuts.chain import Chain, Run
from bayescrowd.inference.nuts.start import prepared_start
from bayescrowd.inference.nuts.warm_up import warm_up
from bayescrowd.inference.settings import Settings
from bayescrowd.kernels.addresses import pointer
from bayescrowd.kernels.coordinates import Linear
from tests.crowds import crowd

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def skewed():
    """The logarithm of a Gamma(2), a normal that follows it closely, and a logistic."""

    @numba.cfunc(SIGNATURE)
    def density(point, vector, number, slots):
        x, gradient = (
            numba.carray(pointer(point), 3, np.float64),
            numba.carray(pointer(vector), 3, np.float64),
        )
        gap = (x[1] - x[0]) / 0.2
        value = 2 * x[0] - math.exp(x[0]) - gap**2 / 2 - 2 * math.log(math.cosh(x[2] / 2))
        numba.carray(pointer(number), 1, np.float64)[0] = value
        gradient[0], gradient[1] = 2 - math.exp(x[0]) + gap / 0.2, -gap / 0.2
        gradient[2] = -math.tanh(x[2] / 2)
        return 0

    return Native(density, np.zeros(1, np.int64), (), 3)


def distances(points):
    exact = stats.loggamma(2), stats.norm(0, 0.2), stats.logistic()
    parts = points[:, 0], points[:, 1] - points[:, 0], points[:, 2]
    return [stats.kstest(part, law.cdf).statistic for part, law in zip(parts, exact)]


def poor_chain(density):
    linear = Linear(
        directions=np.array([[0.6, 0.0, 0.8]]),
        stretch=np.array([0.7]),
        width=np.array([0.3, 0.6, 0.9]),
        dense=np.array([0, 2]),
        mixing=np.array([[1.0, 0.2], [-0.5, 1.0]]),
        shift=np.array([1.0, -0.5, 2.0]),
    )
    return Chain(density, linear, NO_CENTRING, np.random.default_rng(0))


@pytest.mark.parametrize("least_depth", [0, 3])
def test_poor_coordinates_and_long_steps_leave_the_draws_exact(skewed, least_depth):
    chain = poor_chain(skewed)
    chain.step_size, chain.least_depth = 0.45, least_depth
    run = chain.advance(200_000, points_only=True)
    # So many steps are refused that a fault in choosing among them would show.
    assert run.stat("mean_tree_accept").mean() < 0.85
    assert max(distances(run.points)) < 0.008


def test_the_warm_up_shortens_paths_and_leaves_the_draws_exact(skewed):
    chain = poor_chain(skewed)
    chain.linear = chain.linear._replace(directions=np.zeros((0, 3)), stretch=np.zeros(0))
    chain.linear = chain.linear._replace(width=np.array([0.01, 1.0, 0.02]))
    before = chain.advance(100).stat("n_steps").mean()
    warm_up(chain, 400, 0.8)
    run = chain.advance(60_000)
    assert max(distances(run.points)) < 0.015
    assert run.stat("n_steps").mean() < before / 2


def point_at(chain, position):
    run = Run(position[None].copy(), *np.empty((2, 1, len(position))), np.empty((0, 0)))
    chain._call((0, 0), np.zeros(3), run)
    return run.points[0]


@pytest.mark.parametrize(
    ("n_classes", "settings"),
    [(2, {}), (3, {}), (3, {"bias_sd": 0.0}), (3, {"bias_sd": 0.0, "residual_sd": 0.0})],
)
def test_centring_counts_its_own_jacobian(n_classes, settings):
    model, data = bc.Hierarchical(**settings), crowd(200, [0.6, 0.7, 0.9], n_classes).labels
    rng = np.random.default_rng(0)
    example = model.initial_values(data, rng)
    target = target_of(model, data, example, None)
    start = prepared_start(model, data, target, example)
    chain = Chain(target.density(), start.linear, start.centring, rng)
    axes = np.eye(len(chain.position))

    def by_hand(position):
        slopes = [
            point_at(chain, position + d) - point_at(chain, position - d) for d in 1e-4 * axes
        ]
        return chain.density(point_at(chain, position))[0] + np.linalg.slogdet(slopes)[1]

    position = 0.3 * rng.standard_normal(len(axes))
    slopes = [(by_hand(position + d) - by_hand(position - d)) / 2e-4 for d in 1e-4 * axes]
    np.testing.assert_allclose(chain.gradients(position[None])[0], slopes, rtol=1e-3, atol=1e-3)

    chain.position = position
    run = chain.advance(5)
    offsets = [by_hand(at) - logp for at, logp in zip(run.positions, run.stat("logp"))]
    assert len(np.unique(run.stat("logp"))) > 1
    assert np.ptp(offsets) < 1e-4


@pytest.fixture(scope="module")
def many():
    return crowd(500, [0.5, 0.6, 0.7, 0.8, 0.9] * 6, n_classes=3, per_item=4).labels


def test_the_approximate_fit_changes_the_work_and_not_the_posterior(many, monkeypatch):
    settings = Settings("nuts", draws=1500, chains=2, progress=False)
    prepared = chains.sample(bc.Hierarchical(), many, settings)
    monkeypatch.setattr(chains, "prepared_start", lambda *_: None)
    plain = chains.sample(bc.Hierarchical(), many, settings)
    assert prepared.groups["sample_stats"]["n_steps"].mean() < 16
    for name in ("prevalence", "skill", "scale", "accuracy"):
        ours, theirs = (found.posterior[name].to_numpy() for found in (prepared, plain))
        spread = theirs.std(axis=(0, 1))
        assert (np.abs((ours - theirs).mean(axis=(0, 1))) < 0.2 * spread).all()
        np.testing.assert_allclose(ours.std(axis=(0, 1)), spread, rtol=0.15)


def test_chains_start_further_apart_than_the_posterior_is_wide(many):
    settings = Settings("nuts", chains=1, progress=False)
    runner = chains._Runner.of(bc.Hierarchical(), many, settings)
    fresh = (runner.new_chain(runner.start) for _ in range(40))
    starts = runner.target.posterior(np.array([point_at(c, c.position) for c in fresh]))
    posterior = chains.sample(bc.Hierarchical(), many, settings).posterior
    for name in ("prevalence", "skill", "scale"):
        assert (starts[name].std("draw") > 1.5 * posterior[name].std("draw")).all()


def test_a_few_busy_annotators_move_together_as_freely_as_the_prior_allows():
    data = crowd(4000, [0.6, 0.7, 0.8, 0.9] * 5).labels
    found = chains.sample(bc.Hierarchical(), data, Settings(draws=150, chains=2, progress=False))
    assert mixing.bulk_ess(found.posterior["skill"].to_numpy()[None])[0] > 100


def test_chains_that_mix_slowly_go_on_for_longer(many, monkeypatch):
    def run():
        settings = Settings(draws=200, chains=2, progress=False)
        found = chains.sample(bc.Hierarchical(), many, settings)
        assert found.posterior.sizes["draw"] == 200
        return float(found.groups["sample_stats"]["n_steps"].mean())

    usual = run()
    monkeypatch.setattr(chains, "LEAST_ESS", 10.0)
    assert run() == pytest.approx(chains.MOST_THINNING * usual, rel=0.1)


def test_a_chain_that_stays_permuted_is_not_swapped_for_a_cold_one(many, monkeypatch):
    monkeypatch.setattr(chains, "is_permuted", lambda *_: True)
    monkeypatch.setattr(chains, "_thinning", lambda _: 2)
    monkeypatch.setattr(chains, "TARGETS", (0.8, 0.9))
    found = chains.sample(bc.Hierarchical(), many, Settings(draws=20, tune=100, chains=1))
    assert found.groups["sample_stats"]["mean_tree_accept"].mean() > 0.5
