"""The page for replaying and coding a recording."""
