"""Managing a study: its overview, exclusions, copies, sharing and withdrawal."""
