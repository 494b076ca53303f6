"""Gesture classes, label sets, and the rules for which labels count."""
