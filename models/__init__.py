"""From skeletons to gestures and stress: the pipeline, its network and its training."""
