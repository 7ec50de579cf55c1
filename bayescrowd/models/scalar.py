"""Real-valued ratings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, NoReturn, Self

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from scipy.constants import golden
from scipy.special import ndtri, softmax

from bayescrowd.data import NO_GOLD, DataError, Labels
from bayescrowd.data.labels import Floats
from bayescrowd.data.spelling import number_names
from bayescrowd.kernels import ratings
from bayescrowd.models.base import Model, Simulation
from bayescrowd.models.draws import Params, each_draw, interval_bounds

if TYPE_CHECKING:
    import pymc as pm

EFFECTS = ("bias", "gain", "noise")
#: Degrees of freedom. Heavy tails let an item be extreme, and an annotator ignore the items,
#: without moving the scale of all the others.
VALUE_FREEDOM, GAIN_FREEDOM = 10.0, 3.0
#: In standard units: the width of blunders, the least noise, and the furthest rating.
BLUNDER_WIDTH, LEAST_NOISE, FURTHEST = 5.0, 1e-3, 1e9
#: Roughly the precision that one rating gives each of its annotator's effects.
INFORMATION = 4.0
#: The truth differs from the consensus about as one more annotator would, times this. It gives the
#: best interval score over seven public sets, and 0.7 to 0.85 does with any one of them left out.
UNSEEN_SHARE = 0.8
#: The model's weights count in part from the first number of annotators, and fully from the second.
#: Three annotators' noises fit any ratings, so two who share errors pass for two who are precise.
FEW_ANNOTATORS = (2, 6)
#: A departure from the mean of this many times a rater's noise is taken halfway.
SMALL_STEP = 0.3
#: Values that the model shrinks by more than this are mostly noise, and are not blown up again.
MOST_STRETCH = 2.0
#: Ratings are held out in up to so many rounds, and gold items are judged on so many draws.
HELD_OUT_ROUNDS, GOLD_DRAWS = 10, 200
#: The spread that items usually show counts as this many further ratings of each.
POOLED_RATINGS = 3.0
#: A least or greatest rating that has this share of all, and this count, is the scale's end.
END_SHARE, END_COUNT = 0.02, 10
#: Before gold, the chance that the crowd is off by `crowd_sd` and not just as one annotator is.
FAR_OFF = 0.3
#: How far gold may move the model's weight, and the share of the biases that is taken off.
WEIGHT_SD = 0.5


class Ruler(NamedTuple):
    """The standard units in which priors are set, and the noise that rounding alone makes."""

    centre: float
    unit: float
    noise_floor: float

    @classmethod
    def of(cls, data: Labels) -> Self:
        values = data.class_values[data.label]
        low, high = np.quantile(values, [0.1, 0.9])
        # A slip such as 1000 for 10.00 must not set the units.
        near = values[(values >= 2 * low - high) & (values <= 2 * high - low)]
        near = near if high > low else values
        unit = float(near.std()) or 1.0
        # Rounding normal ratings to a step h adds noise of h / sqrt(12), and makes two of them tie
        # with a chance of very nearly h / (sqrt(12) * unit). Ties also reveal favourite numbers.
        counts = np.bincount(data.label)
        ties = float(counts @ (counts - 1)) / max(1, data.n_labels * (data.n_labels - 1))
        return cls(float(near.mean()), unit, unit * max(ties, LEAST_NOISE))

    def standard(self, values: Floats) -> Floats:
        return ((values - self.centre) / self.unit).clip(-FURTHEST, FURTHEST)


class Readings(NamedTuple):
    """What the model and the simple means make of each item, in standard units.

    Attributes
    ----------
    model, model_variance
        The posterior of the consensus, on the scale of a typical annotator.
    plain, adjusted
        The mean rating without slips, and the same less its annotators' biases.
    squares, n_ratings, bias_variance
        The adjusted ratings' sum of squares, their number, and the doubt about their mean bias.
    """

    model: Floats
    model_variance: Floats
    plain: Floats
    adjusted: Floats
    squares: Floats
    n_ratings: Floats
    bias_variance: Floats


class Link(NamedTuple):
    """The step from the readings of an item to its true value, in standard units.

    Attributes
    ----------
    weight, stretch, level
        Before gold, a value is `level + (1 - weight) * adjusted + weight * stretch * model`.
    spread
        The variance of an item's adjusted ratings, pooled over items.
    change, covariance : shapes (4,) and (4, 4)
        The posterior of what the truth adds to that value, as coefficients of `terms`.
    shared_variance
        Of the error that an item's raters share, which none of their ratings shows.
    ends : shape (2,)
        The ends of the scale, or infinity.
    """

    weight: float
    stretch: float
    level: float
    spread: float
    change: Floats
    covariance: Floats
    shared_variance: float
    ends: Floats

    def terms(self, seen: Readings) -> tuple[Floats, Floats, Floats]:
        """Each value before gold, its variance about the consensus, and the regressors."""
        gap = self.stretch * seen.model - seen.adjusted
        value = self.level + seen.adjusted + self.weight * gap
        count = np.maximum(seen.n_ratings, 1)
        spread = (seen.squares + POOLED_RATINGS * self.spread) / (count - 1 + POOLED_RATINGS)
        # What the mean errs by beyond the model enters with the square of the mean's weight.
        share = np.clip(1 - self.weight - self.change[2], 0, 1) ** 2
        share = np.where(seen.n_ratings > 0, share, 0)
        variance = share * (spread / count + seen.bias_variance)
        variance += (1 - share) * self.stretch**2 * seen.model_variance
        columns = np.ones(len(value)), value, gap, seen.adjusted - seen.plain
        return value, variance, np.column_stack(columns)

    def given_gold(self, seen: Readings, gold: Floats, crowd_sd: float) -> Self:
        """Update by Bayesian regression, with the priors' width and the shared error on a grid."""
        value, variance, terms = self.terms(seen)
        miss = gold - value
        sound = ~np.isnan(gold)
        middle = np.quantile(miss[sound], 0.5, method="nearest")
        sound[sound] = _is_sound(miss[sound] - middle, value[sound])
        miss, variance, terms = miss[sound], variance[sound], terms[sound]
        near = np.diag(self.covariance) + np.array([0, 0, WEIGHT_SD, WEIGHT_SD]) ** 2
        far = near + np.array([crowd_sd, crowd_sd, 0, 0]) ** 2
        # The shared error's prior is log-normal about its size before gold.
        steps = np.linspace(-5, 5, 101)
        cells = []
        for prior, chance in (near, 1 - FAR_OFF), (far, FAR_OFF):
            for step in steps:
                shared = self.shared_variance * np.exp(2 * step)
                precision = 1 / (variance + shared)
                covariance = np.linalg.inv((terms.T * precision) @ terms + np.diag(1 / prior))
                change = covariance @ (terms.T @ (precision * miss))
                misfit = precision @ (miss - terms @ change) ** 2 + change**2 @ (1 / prior)
                volume = np.log(precision).sum() + np.linalg.slogdet(covariance / prior)[1]
                evidence = np.log(chance) + (volume - misfit - step**2) / 2
                cells.append((evidence, change, covariance + np.outer(change, change), shared))
        evidences, *moments = map(np.array, zip(*cells))
        change, second, shared = (np.tensordot(softmax(evidences), m, 1) for m in moments)
        return self._replace(
            change=change,
            covariance=second - np.outer(change, change),
            shared_variance=float(shared),
        )

    def table(self, seen: Readings, ruler: Ruler, data: Labels, interval: float) -> xr.Dataset:
        value, variance, terms = self.terms(seen)
        value = value + terms @ self.change
        variance = variance + self.shared_variance + ((terms @ self.covariance) * terms).sum(axis=1)
        margin = ndtri(interval_bounds(interval)[1]) * np.sqrt(variance)
        value = value.clip(*ruler.standard(self.ends))
        columns = (ruler.centre + ruler.unit * (value + side * margin) for side in (0, -1, 1))
        return _value_table([column.clip(*self.ends) for column in columns], data)

    def variables(self) -> dict[str, Any]:
        """As variables of an item summary, which is saved with a fit."""
        dims = {"change": ("term",), "covariance": ("term", "other_term"), "ends": ("end",)}
        return {f"link_{name}": (dims.get(name, ()), v) for name, v in self._asdict().items()}

    @classmethod
    def within(cls, summary: xr.Dataset) -> Self | None:
        """The link of a fit. One saved in an earlier format has none."""
        if "link_weight" not in summary:
            return None
        values: list[Any] = [summary[f"link_{name}"].to_numpy()[()] for name in cls._fields]
        return cls(*values)


@dataclass(frozen=True)
class Scalar(Model):
    """Each annotator reads an item's value with a bias, a gain and some noise, or blunders.

    In standard units, where the ratings have mean 0 and standard deviation 1::

        rating[i, j]   ~ Normal(bias[j] + gain[j] * value[i], noise[j])
                         or, with probability blunder_rate, Cauchy(0, 5)
        value[i]       ~ StudentT(10, value_mean, value_scale)
        bias[j]        ~ Normal(0, s1)
        gain[j]        ~ StudentT(3, 1, s2)
        noise[j]       = hypot(noise_floor, LogNormal(log(typical_noise), s3))
        s1, s2, s3     ~ HalfNormal(bias_sd), HalfNormal(gain_sd), HalfNormal(noise_sd)
        typical_noise  ~ LogNormal(-1, 1)

    `value_mean` and `value_scale`, as the crowd sees them, are Normal(0, 1) and LogNormal(-0.5, 1).
    `build` works in these units, and a fit reports in those of the ratings. Without the gain,
    someone who always gives one number would seem to have little noise and win the most weight.
    With gold, the whole crowd also shares a bias and a gain, each Normal(0, crowd_sd), and a gold
    item's `value` is StudentT(10, gold, shared_error), with `shared_error` HalfNormal(1).

    `value` is thus what the raters agree on, which need not be true. The item table comes from a
    second step, the `Link`. It falls back from the model to the mean rating as far as held-out
    ratings do not bear the model out, and allows for an error that all raters share.

    `blunder_rate` sets how far out a rating is ignored, about four times its annotator's noise by
    default, and not how many are. It is fixed: on skewed ratings a learned rate runs away, and
    writes off everything but the commonest value.
    """

    name: ClassVar[str] = "scalar"
    numeric: ClassVar[bool] = True
    takes_weights: ClassVar[bool] = False
    positive: ClassVar[tuple[str, ...]] = (
        *(f"{effect}_sd" for effect in EFFECTS),
        "crowd_sd",
        "blunder_rate",
    )
    # The many values turn round long before the annotators have moved as a body.
    least_depth: ClassVar[int] = 6

    bias_sd: float = 0.5
    gain_sd: float = 0.2
    noise_sd: float = 0.5
    crowd_sd: float = 0.5
    blunder_rate: float = 0.001

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1e-9 <= self.blunder_rate <= 0.5:
            raise DataError(
                f"{self.name}: blunder_rate is {self.blunder_rate}. Set it from 1e-9 to 0.5."
            )

    def validate(self, data: Labels) -> None:
        if not np.isfinite(pd.to_numeric(pd.Series(data.classes), errors="coerce")).all():
            raise DataError(
                f"{data.source}: scalar needs ratings that are numbers. For named grades, "
                "use --model ordinal."
            )

    def build(self, data: Labels) -> pm.Model:
        import pymc as pm
        import pytensor
        import pytensor.tensor as pt

        from bayescrowd.kernels import ops
        from bayescrowd.models.graph import setting

        self.validate(data)
        ruler, known = Ruler.of(data), data.gold != NO_GOLD
        coords = {"item": data.items, "annotator": data.annotators, "effect": EFFECTS}
        with pm.Model(coords=coords | {"shared": EFFECTS[:2]}, check_bounds=False) as model:
            typical = pm.LogNormal("typical_noise", -1.0)
            scale = pm.HalfNormal("scale", setting("effect_sd", self.effect_sd), dims="effect")
            crowd = setting("crowd_sd", self.crowd_sd * known.any()) * pm.Normal(
                "crowd_z", dims="shared"
            )
            # Dividing by the width that an effect is sampled at leaves its prior as it is. It is
            # then non-centred where ratings say little of it and centred where they say much,
            # which avoids the funnel of each.
            information = setting("information", INFORMATION * data.labels_per_annotator)
            width = pt.sqrt(1 + scale[:, None] ** 2 * information)
            bias_z = pm.Normal("bias_z", 0, width[0], dims="annotator")
            gain_z = pm.StudentT("gain_z", GAIN_FREEDOM, sigma=width[1], dims="annotator")
            noise_z = pm.Normal("noise_z", 0, width[2], dims="annotator")
            step = scale[:, None] / width
            bias, gain = crowd[0] + step[0] * bias_z, 1 + crowd[1] + step[1] * gain_z
            own = typical * pt.exp(step[2] * noise_z)
            noise = pt.sqrt(setting("noise_floor", ruler.noise_floor / ruler.unit) ** 2 + own**2)
            pm.Deterministic("crowd", crowd, dims="shared")
            for name, effect in (("bias", bias), ("noise", noise), ("gain", gain)):
                pm.Deterministic(name, effect, dims="annotator")

            # NUTS moves the values as the crowd sees them, `level + stretch * value`. The ratings
            # fix those, while the values themselves slide with every bias and gain at once.
            share = setting("rating_share", data.labels_per_annotator / data.n_labels)
            stretch = pt.sqrt((share * gain**2).sum())
            level = (share * gain * bias).sum() / stretch
            mean, spread = pm.Normal("seen_mean_z"), pm.LogNormal("seen_scale_z", -0.5)
            # A gold item's coordinate is instead the error that all its raters share.
            error = setting("has_gold", float(known.any())) * pm.HalfNormal("shared_error_z")
            pm.Deterministic("shared_error", error)
            free = setting("free", ~known)
            seen = pm.StudentT(
                "seen_z",
                setting("value_freedom", VALUE_FREEDOM),
                mu=free * mean,
                sigma=free * spread + 1 - free,
                dims="item",
            )
            gold = setting("gold", np.nan_to_num(ruler.standard(_gold_values(data))))
            value = free * (seen - level) / stretch + (1 - free) * (gold + error * seen)
            pm.Deterministic("value", value, dims="item")
            pm.Deterministic("value_mean", (mean - level) / stretch)
            pm.Deterministic("value_scale", spread / stretch)

            arrays = self._ratings(data, ruler)._asdict()
            shared = [pytensor.shared(array, name=name) for name, array in arrays.items()]
            parameters = [value, bias, gain, noise]
            pm.Potential(
                "labels", ops.log_likelihood(ratings.loglik_and_gradient, parameters, shared)
            )
        return model

    @property
    def effect_sd(self) -> Floats:
        return np.array([self.bias_sd, self.gain_sd, self.noise_sd])

    def _ratings(self, data: Labels, ruler: Ruler) -> ratings.Ratings:
        rating = ruler.standard(data.class_values)[data.label]
        return ratings.Ratings(
            start=np.concatenate([[0], np.cumsum(data.labels_per_item)]).astype(np.uint32),
            annotator=data.annotator.astype(np.uint32),
            rating=rating,
            blunder=self.blunder_rate * BLUNDER_WIDTH / (np.pi * (BLUNDER_WIDTH**2 + rating**2)),
            sound=np.array([1 - self.blunder_rate]),
        )

    def initial_values(self, data: Labels, rng: np.random.Generator) -> Mapping[str, Any]:
        value = _middle_ratings(Ruler.of(data).standard(data.class_values)[data.label], data)
        # Noise starts wide, so that no sound rating is taken for a blunder at the outset.
        return {
            "seen_mean_z": 0.0,
            "seen_scale_z": rng.uniform(0.6, 0.9),
            "seen_z": np.where(data.gold == NO_GOLD, value, 0.0),
            "typical_noise": rng.uniform(0.5, 0.8),
            "scale": self.effect_sd * rng.uniform(0.4, 0.7, 3),
            "crowd_z": np.zeros(2),
            "shared_error_z": rng.uniform(0.3, 0.6),
            **{f"{effect}_z": rng.normal(0, 0.1, data.n_annotators) for effect in EFFECTS},
        }

    def n_values(self, data: Labels) -> int:
        return data.n_items + len(EFFECTS) * data.n_annotators

    def gradient_work(self, data: Labels) -> int:
        return data.n_labels

    def complete(self, posterior: xr.Dataset, data: Labels) -> xr.Dataset:
        """Leave standard units. The `Ruler` goes into each draw, which can then stand alone."""
        ruler = Ruler.of(data)
        scaled = ["value", "value_mean", "value_scale", "typical_noise", "bias", "noise"]
        # A subclass may build a model without it.
        scaled += ["shared_error"] * ("shared_error" in posterior)
        changed = {name: posterior[name].astype(float) * ruler.unit for name in scaled}
        changed |= {name: changed[name] + ruler.centre for name in ("value", "value_mean")}
        changed["scale"] = posterior["scale"] * np.array([ruler.unit, 1, 1])
        changed["crowd"] = posterior["crowd"] * np.array([ruler.unit, 1])
        for name, constant in ruler._asdict().items():
            changed[name] = xr.full_like(posterior["value_mean"], constant)
        return posterior.assign(changed)

    def summarise_items(self, posterior: xr.Dataset, data: Labels, interval: float) -> xr.Dataset:
        """The linked values, the link, and as `consensus` the model's own mean and interval."""
        draws, bias = (
            posterior[name].to_numpy().reshape(-1, posterior[name].shape[-1])
            for name in ("value", "bias")
        )
        mean, variance = draws.mean(axis=0), draws.var(axis=0)
        consensus = np.column_stack([mean, *np.quantile(draws, interval_bounds(interval), axis=0)])
        rest = posterior.drop_dims("item")
        params = {
            str(name): v.to_numpy().mean(axis=(0, 1), dtype=float) for name, v in rest.items()
        }
        ruler, known = _ruler(next(each_draw(rest))), data.gold != NO_GOLD
        if known.any():
            # The link learns how readings miss the truth, so these must not have seen their gold.
            hidden = data.take_items(known).with_gold(None)
            means, values = self._values(each_draw(rest, GOLD_DRAWS), hidden)
            mean[known], variance[known] = means.mean(axis=0), values.var(axis=0)
        seen = _readings(mean, variance, bias, params["crowd"], data, ruler)
        link = self._link(seen, params, data.with_gold(None), ruler)._replace(ends=_ends(data))
        if known.any():
            gold = ruler.standard(_gold_values(data))
            # Gold moves the model's weight, on which the variances that weigh gold depend.
            first = link.given_gold(seen, gold, self.crowd_sd)
            link = link._replace(change=first.change).given_gold(seen, gold, self.crowd_sd)
        table = link.table(seen, ruler, data, interval).assign(link.variables())
        return table.assign(consensus=(("item", "part"), consensus), part=["mean", "low", "high"])

    def new_values(
        self, draws: Iterable[Params], data: Labels, interval: float, link: Link | None = None
    ) -> xr.Dataset:
        """The item summary of other ratings, given draws for the annotators of `data`.

        Without a `link` it gives the model's own posterior.
        """
        draws = list(draws)
        means, values = self._values(draws, data)
        if link is None:
            bounds = np.quantile(values, interval_bounds(interval), axis=0)
            return _value_table([means.mean(axis=0), *bounds], data)
        bias, crowd = (np.array([params[name] for params in draws]) for name in ("bias", "crowd"))
        ruler = _ruler(draws[0])
        seen = _readings(
            means.mean(axis=0), values.var(axis=0), bias, crowd.mean(axis=0), data, ruler
        )
        return link.table(seen, ruler, data, interval)

    def _values(self, draws: Iterable[Params], data: Labels) -> tuple[Floats, Floats]:
        """Each item's mean value and one value of it, both `(draw, item)`."""
        _, means, values = zip(*self._integrate(draws, data))
        return np.array(means), np.array(values)

    def _link(self, seen: Readings, params: Params, data: Labels, ruler: Ruler) -> Link:
        """The link before gold, given the posterior means `params`."""
        # Real crowds mostly understate how far items differ, so shrinking values further costs
        # more than it saves. With the mean's level and spread, only the order of items can lose.
        shrunk = seen.adjusted.std() / max(float(seen.model.std()), LEAST_NOISE)
        stretch = float(np.clip(shrunk, 1, MOST_STRETCH))
        noise = np.hypot(params["noise_floor"], params["typical_noise"]) / ruler.unit
        # Leaving the mean gains with the square of the distance, but what can go wrong unseen
        # grows with the distance itself. So a small step is not worth taking.
        step = np.var(stretch * seen.model - seen.adjusted)
        weight = float(step / (step + (SMALL_STEP * noise) ** 2))
        n = data.labels_per_annotator
        weight *= float(np.interp(n.sum() ** 2 / (n @ n), FEW_ANNOTATORS, (0, 1)))
        # Squared, as raters who share errors vouch for each other even when one is held out.
        weight *= self._gain_kept(seen, params, data, ruler) ** 2
        blend = (1 - weight) * seen.adjusted + weight * stretch * seen.model
        level = np.average(seen.plain - blend, weights=np.maximum(seen.n_ratings, 1))
        level_sd, slope_sd, shared_sd = _unseen_errors(params)
        freedom = np.maximum(seen.n_ratings - 1, 0).sum()
        return Link(
            weight=weight,
            stretch=stretch,
            level=float(level),
            spread=(seen.squares.sum() + noise**2) / (freedom + 1),
            change=np.zeros(4),
            covariance=np.diag([level_sd / ruler.unit, slope_sd, 0, 0]) ** 2,
            shared_variance=(shared_sd / ruler.unit) ** 2,
            ends=np.array([-np.inf, np.inf]),
        )

    def _gain_kept(self, seen: Readings, params: Params, data: Labels, ruler: Ruler) -> float:
        """The share of its promised gain over the mean that the model makes on held-out ratings.

        Every rating counts alike as a target. So the model earns nothing by favouring raters who
        merely agree with each other, or by writing off ratings that are merely extreme. The share
        is taken one standard error short.
        """
        rating, sound = _sound_ratings(data, ruler, seen.model)
        data = data.take_rows(sound)
        rating = rating[sound] - params["bias"][data.annotator] / ruler.unit
        count, total = data.labels_per_item, np.bincount(data.item, rating, data.n_items)
        # The seed only chooses which ratings of an item take their turn.
        offset = np.random.default_rng(0).integers(2**30, size=data.n_items)
        rounds: list[NDArray[Any]] = [np.empty((0, 4))]
        for turn in range(min(HELD_OUT_ROUNDS, int(count.max()))):
            at = np.flatnonzero(count > max(turn, 1))
            row = (count.cumsum() - count)[at] + (offset[at] + turn) % count[at]
            # An annotator's repeats go too, or they would vouch for each other.
            held = np.full(data.n_items, -1)
            held[at] = data.annotator[row]
            out = held[data.item] == data.annotator
            rest = data.take_rows(~out)
            left = rest.labels_per_item[at]
            mean = (total - np.bincount(data.item, rating * out, data.n_items))[at]
            model = ruler.standard(self._values([params], rest)[0][0, at])
            columns = at, mean / np.maximum(left, 1), model, rating[row]
            rounds.append(np.column_stack(columns)[left > 0])
        table = np.concatenate(rounds)
        if len(table) < 2:
            return 0.0
        mean, model, target = (table[:, 1:] - table[:, 1:].mean(axis=0)).T
        gap = model * mean.std() / max(model.std(), LEAST_NOISE) - mean
        # The best mixture leads the even one by 1/2 if the model is right, and by 0 at a draw.
        terms = np.column_stack([mean + gap / 2, gap])
        inverse = np.linalg.pinv(terms.T @ terms)
        slope, lead = coefficients = inverse @ (terms.T @ target)
        scores = (terms @ inverse[1]) * (target - terms @ coefficients)
        error = np.linalg.norm(np.bincount(table[:, 0].astype(int), scores))
        return float(np.clip(2 * (lead - error) / max(slope, LEAST_NOISE), 0, 1))

    def item_loglik(self, posterior: xr.Dataset, data: Labels) -> Iterator[Floats]:
        return (parts[0] for parts in self._integrate(each_draw(posterior), data))

    def _integrate(
        self, draws: Iterable[Params], data: Labels
    ) -> Iterator[tuple[Floats, Floats, Floats]]:
        """For each draw, the items' log likelihoods, their mean values and one value of each."""
        for n, params in enumerate(draws):
            if n == 0:
                ruler = _ruler(params)
                arrays, known = self._ratings(data, ruler), ruler.standard(_gold_values(data))
            centre, unit = ruler.centre, ruler.unit
            # Golden-ratio steps cover the quantiles more evenly than random numbers would.
            share = np.full(data.n_items, (0.5 + n * golden) % 1)
            raters = params["bias"] / unit, params["gain"], params["noise"] / unit
            population = (
                VALUE_FREEDOM,
                float(params["value_mean"] - centre) / unit,
                float(params["value_scale"]) / unit,
            )
            loglik, mean, value = ratings.item_posterior(known, share, population, raters, arrays)
            if (error := float(params.get("shared_error", 0.0)) / unit) and data.n_gold:
                # Less what their gold explains, gold items' ratings show the shared error alone.
                has_gold = ~np.isnan(known)
                explained = params["gain"][data.annotator] * np.nan_to_num(known)[data.item]
                loglik[has_gold] = ratings.item_posterior(
                    np.where(has_gold, np.nan, 0.0),
                    share,
                    (VALUE_FREEDOM, 0.0, error),
                    raters,
                    arrays._replace(rating=arrays.rating - explained),
                )[0][has_gold]
            loglik -= data.labels_per_item * np.log(unit)
            yield loglik, centre + unit * mean, centre + unit * value

    def components(self, params: Params) -> NoReturn:
        raise DataError("The scalar model estimates values, so it has no class probabilities.")

    def new_annotators(self, params: Params, n: int, rng: np.random.Generator) -> Params:
        scale, crowd = params["scale"], params["crowd"]
        own = params["typical_noise"] * rng.lognormal(0, scale[2], n)
        return {
            "bias": rng.normal(crowd[0], scale[0], n),
            "gain": 1 + crowd[1] + scale[1] * rng.standard_t(GAIN_FREEDOM, n),
            "noise": np.hypot(params["noise_floor"], own),
        }

    def simulate(self, params: Params, design: Labels, rng: np.random.Generator) -> Simulation:
        centre, unit, gold = params["centre"], params["unit"], _gold_values(design)
        known = ~np.isnan(gold)
        draw = rng.standard_t(VALUE_FREEDOM, design.n_items)
        value = params["value_mean"] + params["value_scale"] * draw
        value = np.where(known, gold + params.get("shared_error", 0.0) * draw, value)
        bias, gain, noise = (params[effect][design.annotator] for effect in EFFECTS)
        rating = rng.normal(bias + gain * (value[design.item] - centre), noise)
        blunder = rng.random(design.n_labels) < self.blunder_rate
        rating[blunder] = unit * BLUNDER_WIDTH * rng.standard_cauchy(blunder.sum())
        # Each distinct rating needs a name, so digits far below the least noise are left off.
        rating = (centre + rating).round(-int(np.floor(np.log10(params["noise_floor"]))) + 1)
        distinct, codes = np.unique(np.concatenate([rating, gold[known]]), return_inverse=True)
        gold_codes = np.full(design.n_items, NO_GOLD)
        gold_codes[known] = codes[design.n_labels :]
        labels = design.with_labels(codes[: design.n_labels]).with_gold(gold_codes)
        labels = replace(labels, classes=number_names(distinct), item_prior=None)
        level, slope, error = _unseen_errors(params)
        truth = rng.normal(0, level) + rng.normal(0, slope) * (value - centre)
        return Simulation(labels, np.where(known, gold, rng.normal(value + truth, error)))


def _ruler(params: Params) -> Ruler:
    return Ruler(*(float(params[name]) for name in Ruler._fields))


def _unseen_errors(params: Params) -> Floats:
    """The standard deviations by which the truth leaves the consensus: in level, slope and by item.

    The last is between the raters' noise and the ratings' spread, since raters who agree closely,
    as language models do, are not for that reason close to the truth.
    """
    noise = np.hypot(params["noise_floor"], params["typical_noise"])
    return UNSEEN_SHARE * np.array([*params["scale"][:2], np.sqrt(noise * params["unit"])])


def _is_sound(miss: Floats, value: Floats) -> NDArray[np.bool_]:
    """Whether a miss is no slip of the keyboard. Far-out values have far larger errors."""
    return np.abs(miss) <= BLUNDER_WIDTH * (1 + np.abs(value))


def _sound_ratings(data: Labels, ruler: Ruler, model: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """The ratings in standard units, and which are within reach of their item's middle one."""
    rating = ruler.standard(data.class_values)[data.label]
    middle = _middle_ratings(rating, data)[data.item]
    # With one rating the middle is no check, and only a miss that no skew explains shows a slip.
    possible = _is_sound((rating - model[data.item]) / BLUNDER_WIDTH, model[data.item])
    return rating, _is_sound(rating - middle, middle) & possible


def _middle_ratings(rating: Floats, data: Labels) -> Floats:
    """Each item's median: of two middle ratings the less extreme, as one may be a slip."""
    low, high = (
        pd.Series(rating)
        .groupby(data.item)
        .quantile(0.5, interpolation=side)
        .reindex(range(data.n_items), fill_value=0.0)
        .to_numpy()
        for side in ("lower", "higher")
    )
    return np.where(np.abs(low) < np.abs(high), low, high)


def _readings(
    mean: Floats, variance: Floats, bias: Floats, crowd: Floats, data: Labels, ruler: Ruler
) -> Readings:
    """From the values' posterior, draws of `bias`, and what gold showed the `crowd` to share."""
    gain = 1 + crowd[1]
    model = gain * ruler.standard(mean) + crowd[0] / ruler.unit
    rating, sound = _sound_ratings(data, ruler, model)
    item, annotator, rating = data.item[sound], data.annotator[sound], rating[sound]
    count = np.bincount(item, minlength=data.n_items).astype(float)

    def average(values: Floats) -> Floats:
        return np.bincount(item, values, data.n_items) / np.maximum(count, 1)

    own = rating - (bias.mean(axis=0) - crowd[0])[annotator] / ruler.unit
    plain, adjusted = (np.where(count > 0, average(values), model) for values in (rating, own))
    return Readings(
        model=model,
        model_variance=variance * (gain / ruler.unit) ** 2,
        plain=plain,
        adjusted=adjusted,
        squares=count * average((own - adjusted[item]) ** 2),
        n_ratings=count,
        bias_variance=average(bias.var(axis=0)[annotator]) / np.maximum(count, 1) / ruler.unit**2,
    )


def _ends(data: Labels) -> Floats:
    """The ends of the scale, where ratings pile up on them and no gold lies beyond."""
    rating, gold = data.class_values[data.label], _gold_values(data)
    ends = np.array([-np.inf, np.inf])
    for side, (end, sign) in enumerate([(rating.min(), -1), (rating.max(), 1)]):
        piled = (rating == end).sum() >= max(END_SHARE * data.n_labels, END_COUNT)
        if piled and not (sign * (gold - end) > 0).any():
            ends[side] = end
    return ends


def _value_table(columns: list[Floats], data: Labels) -> xr.Dataset:
    """From the values and their two bounds. Gold items keep their gold."""
    named, gold = zip(("value", "value_low", "value_high"), columns), _gold_values(data)
    return xr.Dataset({name: ("item", np.where(np.isnan(gold), v, gold)) for name, v in named})


def _gold_values(data: Labels) -> Floats:
    """Each item's known value, or NaN."""
    values, known = np.full(data.n_items, np.nan), np.flatnonzero(data.gold != NO_GOLD)
    values[known] = [float(data.classes[code]) for code in data.gold[known]]
    return values
