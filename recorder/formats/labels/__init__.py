"""Readers of other programs' label files."""
