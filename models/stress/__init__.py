"""From gestures to an estimate of the stressed (SES) or non-stressed (NES) state."""
