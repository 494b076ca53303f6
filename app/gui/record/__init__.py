"""The page for monitoring and recording."""
