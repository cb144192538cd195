"""What a check of the labels has found, and what the user made of it."""
