"""Bayesian models, one to a file. PyMC is imported only when one is built."""
