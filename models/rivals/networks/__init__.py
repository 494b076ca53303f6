"""Each rival's layers. Skeleton networks hold `[clip, frame, joint, channel]` throughout."""
