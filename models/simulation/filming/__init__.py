"""Simulated people before a simulated camera, with faces and fingers."""
