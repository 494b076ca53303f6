"""The session file. docs/session-file.md describes it."""
