"""Recognising gestures in a track: resampling, features, the network and the model folder."""
