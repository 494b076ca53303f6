"""Capture from a Kinect V2, on Windows."""
