"""A camera as a live source, with pose estimation. It lies here because `recorder` knows no models."""
