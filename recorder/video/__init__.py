"""Reading video files with PyAV."""
