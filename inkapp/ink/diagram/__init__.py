"""What a labelled drawing means as a diagram: its links, its tidy form and its graph."""
