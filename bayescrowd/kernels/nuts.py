"""The No-U-Turn Sampler, for a density that is nearly standard normal.

It is multinomial NUTS (Hoffman and Gelman, 2014; Betancourt, 2017). Each step turns position and
momentum exactly as the standard normal would, between two half kicks by the rest of the gradient
(Shahbaba, Lan, Johnson and Neal, 2014). So effects that mostly follow their prior, which in a crowd
is most of them, cost no accuracy, and steps can be long. That integrator is reversible and keeps
volume for any density, so the sampler is exact for any density.
"""

import math

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.coordinates import ROOM, Centring, Linear, log_density
from bayescrowd.kernels.simd import dot, inner, kernel

STATS = ("diverging", "energy", "logp", "depth", "n_steps", "step_size", "mean_tree_accept")
MOST_DEPTH = 10
#: A step that raises the energy by this much has diverged.
DIVERGENCE = 1000.0
#: Longer steps than this would go round a standard normal in too few to choose from.
LONGEST_STEP = 0.7

# A state is a position, a momentum and a gradient. Steps of even number are kept by their count of
# one bits and the others by their trailing ones, which holds the ends of every unfinished subtree.
_ODD, _CHOSEN, _BEST, _ENDS = MOST_DEPTH, 2 * MOST_DEPTH, 2 * MOST_DEPTH + 1, 2 * MOST_DEPTH + 2
N_STATES = _ENDS + 2


def workspace(size: int) -> tuple[Floats, Floats]:
    """The states and the room that one chain works in."""
    return np.empty((N_STATES, 3, size)), np.empty((ROOM, size))


@inner
def _copy(source: Floats, target: Floats) -> None:
    for part in range(3):
        for i in range(source.shape[1]):
            target[part, i] = source[part, i]


@inner
def _has_turned(first: Floats, last: Floats, sign: float) -> bool:
    return bool(
        sign * (dot(last[0], first[1]) - dot(first[0], first[1])) < 0
        or sign * (dot(last[0], last[1]) - dot(first[0], last[1])) < 0
    )


@kernel
def transitions(
    target: tuple[int, int],
    linear: Linear,
    centring: Centring,
    work: tuple[Floats, Floats],
    rng: np.random.Generator,
    depths: tuple[int, int],
    tuning: Floats,
    positions: Floats,
    gradients: Floats,
    points: Floats,
    stats: Floats,
) -> None:
    """Move on from `positions[0]`, once for each row of `stats`, and fill a row of each array.

    `depths` are the least and the most doublings of a path. `tuning` holds the step size, the
    acceptance rate to tune it to, which is 0 to leave it alone, and the draws tuned so far. If
    `stats` has no rows, this only fills `gradients` and `points` for all the `positions`.
    """
    states, room = work
    chosen, best, size = states[_CHOSEN], states[_BEST], positions.shape[1]
    logp = 0.0
    for draw in range(len(positions)):
        if draw == 0 or len(stats) == 0:
            for i in range(size):
                chosen[0, i], chosen[2, i] = positions[draw, i], math.nan
            logp = log_density(target, linear, centring, chosen[0], chosen[2], room)
            for i in range(size):
                points[draw, i] = room[1, i]
        elif len(stats):
            for i in range(size):
                points[draw, i] = points[draw - 1, i]

        if len(stats):
            for i in range(size):
                chosen[1, i] = rng.standard_normal()
            start = energy = 0.5 * dot(chosen[1], chosen[1]) - logp
            _copy(chosen, states[_ENDS])
            _copy(chosen, states[_ENDS + 1])
            total, accepted, n_steps, depth, diverged, done = 1.0, 0.0, 0, 0, False, False
            while depth < depths[1] and not done:
                side = int(rng.random() < 0.5)
                near, far, sign = states[_ENDS + side], states[_ENDS + 1 - side], 2.0 * side - 1
                half = sign * tuning[0] / 2
                cos, sin = math.cos(2 * half), math.sin(2 * half)
                new, weight, best_logp, best_energy = near, 0.0, 0.0, 0.0
                for step in range(1 << depth):
                    trailing, ones = 0, 0
                    while (step >> trailing) & 1:
                        trailing += 1
                    for bit in range(depth):
                        ones += (step >> bit) & 1
                    old, new = new, states[_ODD + trailing if trailing else ones]
                    for i in range(size):
                        momentum = old[1, i] + half * (old[2, i] + old[0, i])
                        new[0, i] = cos * old[0, i] + sin * momentum
                        new[1, i] = cos * momentum - sin * old[0, i]
                    reached = log_density(target, linear, centring, new[0], new[2], room)
                    for i in range(size):
                        new[1, i] += half * (new[2, i] + new[0, i])
                    now, n_steps = 0.5 * dot(new[1], new[1]) - reached, n_steps + 1
                    if not now - start < DIVERGENCE:
                        diverged = done = True
                        break
                    share = math.exp(min(start - now, 600.0))
                    accepted, weight = accepted + min(share, 1.0), weight + share
                    if rng.random() * weight <= share:
                        best_logp, best_energy = reached, now
                        for i in range(size):
                            best[0, i], best[1, i], best[2, i] = new[0, i], room[1, i], new[2, i]
                    # Each subtree that ends here, and each of its halves with one step more.
                    for level in range(max(1, depths[0]), trailing + 1):
                        first = states[ones - level]
                        done = done or _has_turned(first, new, sign)
                        if level > 1:
                            done = done or _has_turned(first, states[ones - level + 1], sign)
                            done = done or _has_turned(states[_ODD + level - 1], new, sign)
                    if done:
                        break
                if done:
                    break
                if rng.random() * total < weight:
                    logp, energy = best_logp, best_energy
                    for i in range(size):
                        chosen[0, i], points[draw, i], chosen[2, i] = (
                            best[0, i],
                            best[1, i],
                            best[2, i],
                        )
                total, depth = total + weight, depth + 1
                if depth >= depths[0]:
                    done = _has_turned(far, new, sign)
                    if depth > 1:
                        done = done or _has_turned(far, states[0], sign)
                        done = done or _has_turned(near, new, sign)
                _copy(new, near)

            rate = accepted / n_steps
            found = (1.0 * diverged, energy, logp, 1.0 * depth, 1.0 * n_steps, tuning[0], rate)
            for n in range(len(found)):
                stats[draw, n] = found[n]
            if tuning[1] > 0:
                tuning[2] += 1
                change = 2.0 * (rate - tuning[1]) / (tuning[2] + 1) ** 0.6
                tuning[0] = min(tuning[0] * math.exp(change), LONGEST_STEP)

        for i in range(size):
            positions[draw, i], gradients[draw, i] = chosen[0, i], chosen[2, i]
