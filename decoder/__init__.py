"""Decoding state posteriors into gesture events, and scoring them. NumPy and Numba only."""
