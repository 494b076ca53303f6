"""Reviewing and correcting a recording: all that the window shows of it, with no Qt."""
