"""A study in the window: its menu, its editor and its overview."""
