"""The surface that shows an item and takes the pen. It knows no kind of item."""
