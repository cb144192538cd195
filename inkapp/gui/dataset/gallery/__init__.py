"""The gallery: every object of the dataset as a crop, to be judged many at a time."""
