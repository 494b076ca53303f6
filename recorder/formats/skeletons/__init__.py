"""Readers of skeleton files, one for each format."""
