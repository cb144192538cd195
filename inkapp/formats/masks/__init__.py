"""Masks: PNGs of class ids, and the folders that pair them with pictures."""
