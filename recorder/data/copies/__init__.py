"""Recognising copies of a recording, and making one recording of them."""
