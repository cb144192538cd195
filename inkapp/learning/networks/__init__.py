"""Small neural networks in NumPy, with reverse-mode differentiation."""
