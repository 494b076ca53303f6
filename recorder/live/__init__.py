"""Capturing frames from a source, such as the Kinect, into the ring buffer."""
