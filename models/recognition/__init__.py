"""From skeletons to gestures: resampling, features, the network and the model folder."""
