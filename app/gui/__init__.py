"""The window. Its widgets draw and forward clicks; what they show is worked out elsewhere."""
