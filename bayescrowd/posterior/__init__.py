"""From draws to the probability of each true class, for items old and new."""
