"""What the window and the command line both do.

`projects`, `learning` and `model_choice` are quick to import. Most others load an engine or the
file formats, so the window imports them on a worker thread.
"""
