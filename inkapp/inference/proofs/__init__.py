"""Proving that part or all of a labelling minimises a Potts energy."""
