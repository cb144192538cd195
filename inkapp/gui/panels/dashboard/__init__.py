"""The model panel: earlier models, charts, the confusion matrix and possible mistakes."""
