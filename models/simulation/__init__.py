"""Simulated people: gestures performed on top of real motion, seen through a simulated Kinect."""
