"""One Markov chain, and the coordinates that it moves in."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.inference.density.native import Native
from bayescrowd.kernels import nuts
from bayescrowd.kernels.coordinates import Centring, Linear

#: Between reports, a chain makes draws of about this many numbers in all.
BATCH_VALUES, MOST_BATCH = 50_000, 50
#: The step by which curvature is measured.
NUDGE = 1e-4


class Run(NamedTuple):
    """Draws in the chain's coordinates, with their gradients, the model's points and `STATS`."""

    positions: Floats
    gradients: Floats
    points: Floats
    stats: Floats

    def stat(self, name: str) -> Floats:
        return self.stats[:, nuts.STATS.index(name)]


class Spread(NamedTuple):
    """How far from the origin chains start, in standard deviations."""

    others: float
    #: If above 0, the dense axes are first scaled by their curvature, and then spread by this.
    dense: float = 0.0


class Chain:
    """It starts at the origin of its coordinates."""

    def __init__(
        self, density: Native, linear: Linear, centring: Centring, rng: np.random.Generator
    ) -> None:
        self.density, self.linear, self.centring, self.rng = density, linear, centring, rng
        self.position = np.zeros(len(linear.shift))
        self.step_size, self.least_depth = 0.2, 0
        #: It is told the number of draws in each batch, and may raise to stop the chain.
        self.report: Callable[[int], None] = lambda n_draws: None
        self._work = nuts.workspace(len(self.position))

    def scatter(self, spread: Spread) -> bool:
        """Go to a random start, and say whether the density is finite there."""
        dense = self.linear.dense
        self.position = spread.others * self.rng.standard_normal(len(self.position))
        if spread.dense:
            self.position[dense] = 0
            self.whiten(self.position[None], least=1.0)
            self.position[dense] = spread.dense * self.rng.standard_normal(len(dense))
        return bool(np.isfinite(self.gradients(self.position[None])).all())

    def advance(
        self,
        n_draws: int,
        accept: float = 0.0,
        *,
        most: int | None = None,
        points_only: bool = False,
    ) -> Run:
        """Make draws, tuning the step size towards the acceptance rate `accept` if it is given.

        With `most`, paths may be as short as they like, and double at most so often.
        """
        depths = (self.least_depth, nuts.MOST_DEPTH) if most is None else (0, most)
        size = len(self.position)
        batch = int(np.clip(BATCH_VALUES // size, 1, MOST_BATCH))
        positions, gradients = np.empty((2, batch if points_only else n_draws, size))
        points, stats = np.empty((n_draws, size)), np.empty((n_draws, len(nuts.STATS)))
        run = Run(positions, gradients, points, stats)
        tuning = np.array([self.step_size, accept, 0.0])
        for first in range(0, n_draws, batch):
            rows = slice(first, first + batch)
            n = len(run.stats[rows])
            own = slice(n) if points_only else rows
            part = Run(run.positions[own], run.gradients[own], run.points[rows], run.stats[rows])
            part.positions[0] = self.position
            self._call(depths, tuning, part)
            self.position = part.positions[-1].copy()
            self.report(n)
        self.step_size = float(tuning[0])
        return run

    def draw(self, n_draws: int, every: int) -> Run:
        """Keep one point in `every`, with the steps and any divergence of those left out."""
        if every == 1:
            return self.advance(n_draws, points_only=True)
        none, points = np.empty((0, 0)), np.empty((n_draws, len(self.position)))
        run = Run(none, none, points, np.empty((n_draws, len(nuts.STATS))))
        for n in range(n_draws):
            some = self.advance(every)
            run.points[n], run.stats[n] = some.points[-1], some.stats[-1]
            for name in ("diverging", "n_steps"):
                run.stat(name)[n] = some.stat(name).sum()
        return run

    def gradients(self, positions: Floats) -> Floats:
        """They are NaN where the density is not finite."""
        positions = np.array(positions, order="C")
        run = Run(positions, np.empty_like(positions), np.empty_like(positions), np.empty((0, 0)))
        self._call((0, 0), np.zeros(3), run)
        self.report(0)
        return run.gradients

    def curvature(self, draws: Floats, directions: Floats) -> Floats:
        """The mean curvature at `draws`, times each of the `directions`."""
        before = self.gradients(draws)
        changes = [(before - self.gradients(draws + NUDGE * d)).mean(axis=0) for d in directions]
        return np.nan_to_num(np.array(changes) / NUDGE)

    def whiten(self, draws: Floats, least: float) -> Floats:
        """Give the dense axes unit curvature and no correlation. Returns `draws` in those terms.

        Curvature below `least` is taken to be that. No direction may be stretched yet.
        """
        linear, dense = self.linear, self.linear.dense
        block = self.curvature(draws, np.arange(len(self.position)) == dense[:, None])[:, dense]
        values, vectors = np.linalg.eigh((block + block.T) / 2)
        roots = np.sqrt(np.maximum(np.abs(values), least))
        width = linear.width.copy()
        width[dense] = 1
        mixing = (linear.mixing * linear.width[dense]) @ (vectors / roots) @ vectors.T
        self.linear = linear._replace(width=width, mixing=mixing)
        moved = np.vstack([self.position, draws])
        moved[:, dense] = moved[:, dense] @ (vectors * roots) @ vectors.T
        self.position = moved[0]
        return moved[1:]

    def _call(self, depths: tuple[int, int], tuning: Floats, run: Run) -> None:
        fixed = self.density.addresses, self.linear, self.centring, self._work, self.rng
        nuts.transitions(*fixed, depths, tuning, *run)
