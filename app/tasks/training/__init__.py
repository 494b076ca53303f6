"""Training and fine-tuning gesture models."""
