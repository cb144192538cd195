"""How far two sets of labels agree: two datasets, two people, or a model and the truth."""
