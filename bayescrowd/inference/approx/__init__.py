"""An approximate posterior by variational EM, for data too large for NUTS. Needs no PyMC."""

from bayescrowd.inference.approx.posterior import ITEM_DRAWS, approximate, item_summary, sample
from bayescrowd.inference.approx.registry import FAMILIES, has_approximation

__all__ = ["FAMILIES", "ITEM_DRAWS", "approximate", "has_approximation", "item_summary", "sample"]
