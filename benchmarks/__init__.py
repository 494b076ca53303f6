"""Measurements: speed as ratios within one run, and accuracy on real and simulated people."""
