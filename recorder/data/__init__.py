"""Frames, skeletons, classes, labels and time. Nothing here reads or writes."""
