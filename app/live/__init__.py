"""Monitoring and recording: the wiring of a source, the threads and what they show."""
