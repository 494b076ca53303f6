"""Converting between a session's SQL tables and smglive's values."""
