"""What follows from a fit: checks, calibration, verdicts and decisions."""
