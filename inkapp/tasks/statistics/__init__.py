"""What a dataset holds, in figures, and which of its items are copies of each other."""
