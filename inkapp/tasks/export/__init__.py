"""Writing a dataset in a format, with its split and its card."""
