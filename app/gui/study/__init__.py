"""A study in the window: its editor, its overview, and the protocol while recording."""
