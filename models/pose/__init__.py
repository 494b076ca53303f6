"""Pictures in, landmarks out: BlazePose, and following each person from frame to frame."""
