"""Labels from other programs. `to_events` reads a file for a recording, and `storing` keeps it as a coder's set."""
