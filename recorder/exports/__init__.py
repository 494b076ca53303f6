"""Recordings and labels in other programs' formats."""
