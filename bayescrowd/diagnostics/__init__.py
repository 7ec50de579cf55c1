"""Whether a result can be trusted: the design, the sampler, the model and each annotator."""
