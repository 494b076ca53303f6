"""Decoding a film's pictures and sound, off the window's thread. Only this imports PyAV."""
