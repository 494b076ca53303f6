"""The command line, the window, and the wiring of sources and threads."""
