"""Learn true labels, and who to trust, from noisy annotators."""
