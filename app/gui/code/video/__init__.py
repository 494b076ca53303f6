"""The video beside the skeleton: its pane, its sound, and aligning it."""
