"""Lines, circles and homographies, and fitting an unknown number of them to points."""
