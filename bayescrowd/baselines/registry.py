"""The point estimates, by name."""

from bayescrowd.baselines.base import Baseline

BASELINES: dict[str, type[Baseline]] = {}
