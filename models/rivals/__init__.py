"""The rivals in the SMG paper's tables, and the contests in which they meet our model."""
