"""Scoring models, coders and labelled sets."""
