"""Teaching smglive a gesture by showing it: classes, prompts, their labels and the training process. No Qt."""
