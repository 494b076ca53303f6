"""Sharing a study under new codes, and withdrawing a participant from it."""
