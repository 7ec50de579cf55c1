"""NUTS on a compiled density. Only `sampler` can be imported without PyMC."""
