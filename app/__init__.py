"""The command line, the window, and the wiring of sources and threads."""

import gc

# Loading the libraries makes many objects and no garbage. The usual threshold adds 0.1 s to every command's start.
gc.set_threshold(50_000)
