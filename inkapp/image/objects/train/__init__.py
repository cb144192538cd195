"""Training the detector of objects."""
