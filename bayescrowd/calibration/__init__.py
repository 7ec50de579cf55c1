"""From what the crowd agrees on, and any gold, to probabilities that hold."""
