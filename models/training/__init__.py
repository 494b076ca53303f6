"""Training the gesture network, with torch."""
