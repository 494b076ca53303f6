"""Labels from other programs. `fitting` reads a file for a recording, and `storing` keeps it as a coder's set."""
