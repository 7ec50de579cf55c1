"""NUTS, in coordinates that the approximate fit and a warm-up make nearly standard normal."""
