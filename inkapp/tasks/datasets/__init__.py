"""The labelled drawings and pictures that files, folders and projects hold."""
