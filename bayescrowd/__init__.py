"""Learn true labels, and who to trust, from noisy annotators."""

import lazy_loader

__version__ = "0.1.0"

# The stub beside this file lists the public names. Each loads on first use, so that the command
# line starts quickly.
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
# `import *` leaves out the two modules, since one of them loads matplotlib.
__all__ = [name for name in _names if name not in ("datasets", "plots")]
