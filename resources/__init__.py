"""Icons and the built-in model."""
