"""Find coordinates in which a posterior is nearly standard normal, and then a step size.

Every estimate uses gradients as well as draws, so it is exact from a few draws wherever the
posterior is normal, as in nutpie. Curvature is averaged over
a few draws, because in a hierarchy that at the mode is not typical.
"""

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.inference.nuts.chain import Chain, Run

#: Until the coordinates are known, long paths are wasted.
EARLY_DEPTH = 6
FIRST_WINDOW = 8
#: The most numbers in a window's draws, or in the directions along which curvature is measured.
MOST_VALUES = 20_000_000
#: Curvature is measured at so many draws for the dense axes, and for so many rounds beyond them.
DENSE_DRAWS, KRYLOV_DRAWS, ROUNDS = 8, 3, 4
#: A direction is corrected if its variance or its curvature is past these, and so many at most.
SLACK, STIFF, MOST_SLACK, MOST_STIFF = 3.0, 4.0, 6, 3
#: Measured curvature is never taken to be less, since it may be low by chance.
LEAST_CURVATURE = 0.03


def warm_up(chain: Chain, steps: int, accept: float) -> None:
    """Learn each axis's centre and width from nothing, in windows of growing length.

    Curvature is not used. Where a scale has a funnel, it would hold the chain to a narrow part.
    """
    pull = np.abs(chain.gradients(chain.position[None])[0])
    _rescale(chain, chain.position, np.maximum(pull, 1.0) ** -0.5)
    windows = _windows(steps * 4 // 5, len(chain.position))
    for length in windows:
        _explore(chain, length, accept, widths=True)
    tune_step(chain, steps - sum(windows), accept)


def short_warm_up(chain: Chain, steps: int, accept: float) -> None:
    """Correct coordinates that are nearly right for all but the dense axes."""
    draws = _explore(chain, steps * 3 // 8, accept, widths=False)
    if len(draws):
        draws = chain.whiten(_some(draws, DENSE_DRAWS), LEAST_CURVATURE)
        _straighten(chain, _some(draws, KRYLOV_DRAWS))
    tune_step(chain, steps - steps * 3 // 8, accept)


def tune_step(chain: Chain, steps: int, accept: float) -> None:
    sizes = chain.advance(steps, accept, points_only=True).stat("step_size")
    chain.step_size = float(np.exp(np.log([*sizes[len(sizes) // 3 + 1 :], chain.step_size]).mean()))


def _windows(steps: int, size: int) -> list[int]:
    """Lengths that grow by half, and add up to `steps`."""
    windows, length = [], FIRST_WINDOW
    while steps >= 2 * length:
        windows.append(length)
        steps -= length
        length = min(length * 3 // 2, max(FIRST_WINDOW, MOST_VALUES // size))
    return [*windows, steps]


def _some(draws: Floats, n: int) -> Floats:
    return draws[:: -max(1, len(draws) // n)][:n]


def _explore(chain: Chain, steps: int, accept: float, *, widths: bool) -> Floats:
    """Draw, move the origin to the mean, and perhaps make the spread 1. Returns the later draws."""
    run = Run(*(part[steps // 4 :] for part in chain.advance(steps, accept, most=EARLY_DEPTH)))
    if len(run.stats) < FIRST_WINDOW // 2:
        return run.positions[:0]
    spread, pull = run.positions.var(axis=0), run.gradients.var(axis=0)
    width = np.ones(len(spread))
    if widths:
        # A chain that has not moved needs shorter steps, and says nothing of the widths.
        moved = (spread > 1e-20) & (pull > 1e-20)
        width[moved] = (spread[moved] / pull[moved]) ** 0.25
    centre = run.positions.mean(axis=0)
    # At a normal's mean the gradient is zero. Far from it, that would point too far.
    centre += width * np.clip(width * run.gradients.mean(axis=0), -1, 1)
    _rescale(chain, centre, width)
    return (run.positions - centre) / width


def _rescale(chain: Chain, centre: Floats, width: Floats) -> None:
    """Take new coordinates, `(old - centre) / width`. No direction may be stretched yet."""
    linear = chain.linear
    move = linear.width * centre
    move[linear.dense] = linear.mixing @ move[linear.dense]
    chain.linear = linear._replace(shift=linear.shift + move, width=linear.width * width)
    chain.position = (chain.position - centre) / width


def _straighten(chain: Chain, draws: Floats) -> None:
    """Correct the directions in which the dense axes move with all the others at once.

    With the others fixed, the dense axes now have a variance of 1. Where it is much more with the
    others free, the population trades off against all the annotators, and chains would crawl.
    """
    basis, curvature = _krylov_space(chain, draws)
    values, vectors = np.linalg.eigh(curvature)
    values = np.maximum(np.abs(values), LEAST_CURVATURE)
    n_dense = len(chain.linear.dense)
    covariance = (vectors / values) @ vectors[:n_dense].T
    variance, slack = np.linalg.eigh(covariance[:n_dense])
    slack = covariance @ slack[:, variance > SLACK][:, -MOST_SLACK:]
    span = np.linalg.qr(np.hstack([slack, vectors[:, values > STIFF][:, -MOST_STIFF:]]))[0]
    values, axes = np.linalg.eigh(span.T @ (vectors * values) @ vectors.T @ span)
    directions, roots = np.ascontiguousarray((span @ axes).T @ basis), np.sqrt(values)
    chain.linear = chain.linear._replace(directions=directions, stretch=1 / roots - 1)
    chain.position = chain.position + directions.T @ ((roots - 1) * (directions @ chain.position))


def _krylov_space(chain: Chain, draws: Floats) -> tuple[Floats, Floats]:
    """A basis of the dense axes and of what curvature makes of them, and the curvature in it."""
    size, dense = len(chain.position), chain.linear.dense
    n = min(size, len(dense) * max(1, min(ROUNDS, MOST_VALUES // (size * len(dense)))))
    basis, curvature = np.zeros((n, size)), np.zeros((n, n))
    basis[np.arange(len(dense)), dense] = 1
    for first in range(0, n, len(dense)):
        end = min(first + len(dense), n)
        images = chain.curvature(draws, basis[first:end])
        curvature[first:end, :end] = images @ basis[:end].T
        if end < n:
            # The noise goes on where a normal posterior would leave nothing new.
            images = images[: n - end] + 1e-6 * chain.rng.uniform(-1, 1, size)
            for _ in range(2):
                images = np.linalg.qr((images - images @ basis[:end].T @ basis[:end]).T)[0].T
            basis[end : end + len(images)] = images
    return basis, np.tril(curvature) + np.tril(curvature, -1).T
