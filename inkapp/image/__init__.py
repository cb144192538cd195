"""Objects in pictures, and the segmenter that finds them."""
