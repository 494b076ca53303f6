"""Skeleton frames, where they come from and how they are stored."""
