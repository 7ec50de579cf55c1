"""Damping for Newton's steps whose curvature is only roughly right."""

import numpy as np

from bayescrowd.data.labels import Floats

#: The most that one step may change a parameter.
LONGEST_STEP = 0.75
#: The least share of a step that is taken, however often steps have overshot.
LEAST_PACE = 0.02


class Pace:
    """Shortens steps that are long, and those that keep turning back. A row is one step."""

    def __init__(self) -> None:
        self.share, self.last = np.ones(()), np.zeros(())

    def taken(self, step: Floats) -> Floats:
        # It has turned if it would undo over half of the last one.
        turned = ((step + self.last / 2) * self.last).sum(axis=-1, keepdims=True) < 0
        self.share = (self.share * np.where(turned, 0.6, 1.1)).clip(LEAST_PACE, 1)
        self.last, longest = step, np.abs(step).max(axis=-1, keepdims=True)
        return step * self.share * LONGEST_STEP / np.maximum(longest, LONGEST_STEP)
