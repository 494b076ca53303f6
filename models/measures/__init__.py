"""What was seen, and the counts, rates and durations that follow. Each is defined once."""
