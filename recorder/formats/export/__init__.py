"""Writers, one for each export format."""
