"""A function for each use case. The commands and the window both call them."""
