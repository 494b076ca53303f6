"""Who is followed, what can be seen of them, and the cleaning of skeletons."""
