"""Writing recordings, their events and a study's tables to files."""
