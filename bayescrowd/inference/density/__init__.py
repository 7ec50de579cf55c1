"""From a model's definition in PyMC to a C function that chains call without the GIL.

A built-in model's graph is written down once as a `program`, which is then laid out as a `tape` for
each data set, without PyMC. Any other model is `compiled` by PyTensor.
"""
