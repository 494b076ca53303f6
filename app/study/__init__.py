"""A study: a folder of sessions, and the study.toml that says how they are recorded."""
