"""Estimating the stressed (SES) or non-stressed (NES) state from gestures."""
