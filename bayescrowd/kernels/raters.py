"""What ratings say of their raters, with each item's value integrated out under a normal.

Each rating is judged against the item's other ratings and its prior. Given those, a sound rating
is normal, which gives its chance of being no blunder, its gradient and its information.
"""

import math
from typing import NamedTuple

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.ratings import ROOT_TWO_PI, Ratings
from bayescrowd.kernels.simd import kernel


class Raters(NamedTuple):
    """Each annotator's estimates.

    Attributes
    ----------
    bias, gain, variance : shape (annotator,)
    own : shape (annotator,)
        The part of `variance` that lies above the noise floor.
    doubt : shape (annotator, 2, 2)
        The covariance of bias and gain.
    """

    bias: Floats
    gain: Floats
    variance: Floats
    own: Floats
    doubt: Floats


@kernel
def sweep(
    raters: Raters, centre: Floats, precision: Floats, trust: Floats, data: Ratings
) -> tuple[Floats, Floats, Floats, Floats]:
    """One pass, under a normal prior for each item. It renews each rating's `trust`, from 0 to 1.

    Returns
    -------
    gradient, information : shapes (annotator, 3) and (annotator, 3, 3)
        For the bias, the gain and the log of the annotator's own noise.
    weight, pull : shape (item,)
        The precision that an item's ratings give its value, and that times their estimate of it.
    """
    bias, gain, variance, own, doubt = raters
    start, annotator, rating, blunder, sound = data
    gradient, information = np.zeros((len(bias), 3)), np.zeros((len(bias), 3, 3))
    weights, pulls, slope = np.empty(len(centre)), np.empty(len(centre)), gain / variance
    for i in range(len(centre)):
        weight, pull = 0.0, 0.0
        for n in range(start[i], start[i + 1]):
            j = annotator[n]
            weight += trust[n] * slope[j] * gain[j]
            pull += trust[n] * slope[j] * (rating[n] - bias[j])
        for n in range(start[i], start[i + 1]):
            j = annotator[n]
            adds, draws = slope[j] * gain[j], slope[j] * (rating[n] - bias[j])
            weight, pull = max(weight - trust[n] * adds, 0.0), pull - trust[n] * draws
            spread = 1 / (precision[i] + weight)
            value = spread * (precision[i] * centre[i] + pull)
            miss = rating[n] - bias[j] - gain[j] * value
            sharp = 1 / (variance[j] + gain[j] * gain[j] * spread)
            bell = math.exp(max(-0.5 * sharp * miss * miss, -300.0))
            density = sound[0] / ROOT_TWO_PI * math.sqrt(sharp) * bell
            trust[n] = density / (density + blunder[n])
            weight, pull = weight + trust[n] * adds, pull + trust[n] * draws

            unsure = doubt[j, 0, 0] + value * (2 * doubt[j, 0, 1] + value * doubt[j, 1, 1])
            counted = trust[n] * sharp
            wider = counted * (sharp * (miss * miss + unsure) - 1)
            by_gain, twice = gain[j] * spread, 2 * counted * sharp
            gradient[j, 0] += counted * miss
            gradient[j, 1] += counted * miss * value + wider * by_gain
            gradient[j, 2] += wider * own[j]
            information[j, 0, 0] += counted
            information[j, 0, 1] += counted * value
            information[j, 1, 1] += counted * value * value + twice * by_gain * by_gain
            information[j, 1, 2] += twice * by_gain * own[j]
            information[j, 2, 2] += twice * own[j] * own[j]
        weights[i], pulls[i] = weight, pull
    for j in range(len(bias)):
        information[j, 1, 0], information[j, 2, 1] = information[j, 0, 1], information[j, 1, 2]
    return gradient, information, weights, pulls
