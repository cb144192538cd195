"""Finding the separate objects of a picture."""
