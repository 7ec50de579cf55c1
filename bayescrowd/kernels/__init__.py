"""Likelihoods and their gradients as numba kernels, and the PyTensor Ops around them.

Inside a kernel the annotator is the last axis, `(component, label, annotator)`, so that loops
over annotators vectorise. Functions meant for other layers use `(annotator, component, label)`.
No kernel uses fast-math: the same seed must give the same draws however the code was linked.
"""
