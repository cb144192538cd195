"""The project's items as a whole: their list, thumbnails and order of doubt."""
