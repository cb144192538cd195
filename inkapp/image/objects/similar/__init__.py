"""Finding the other objects of a picture from a few examples in it."""
