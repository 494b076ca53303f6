"""What analysing and exporting write."""
