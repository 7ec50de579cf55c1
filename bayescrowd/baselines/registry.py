"""The point estimates, by name."""

from bayescrowd.baselines.base import Baseline
from bayescrowd.baselines.em import DawidSkeneEM
from bayescrowd.baselines.minimax import MinimaxDescent
from bayescrowd.baselines.votes import Majority, WeightedVote

BASELINES: dict[str, type[Baseline]] = {
    baseline.name: baseline for baseline in (Majority, WeightedVote, DawidSkeneEM, MinimaxDescent)
}
