"""From state posteriors to gesture events, and their scores. NumPy and Numba only."""
