"""The tab that shows the dataset in figures."""
