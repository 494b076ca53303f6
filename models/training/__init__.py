"""Training the gesture network. Only this package imports torch."""
