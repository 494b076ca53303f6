"""The page for replaying and correcting."""
