"""A fit, its tables, and how it is saved. Nothing here imports PyMC."""
