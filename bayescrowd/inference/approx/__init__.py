"""An approximate posterior by variational EM, for data too large for NUTS. Needs no PyMC."""

from bayescrowd.inference.approx.registry import APPROXIMATED, CLUSTERED
from bayescrowd.inference.approx.sampler import Approx

__all__ = ["APPROXIMATED", "CLUSTERED", "Approx"]
