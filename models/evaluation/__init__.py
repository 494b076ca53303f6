"""Scores of models, and statistics of labelled sets."""
