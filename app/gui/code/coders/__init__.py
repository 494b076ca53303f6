"""Choosing the coder, measuring agreement, and settling disagreements."""
