"""Paths and zips, text tables, limits and safe writing."""
