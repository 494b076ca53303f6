"""The film beside the skeleton: its pane, its sound, and aligning it."""
