"""What both pages draw."""
