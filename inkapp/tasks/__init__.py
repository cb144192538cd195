"""What the window and the command line both do.

`projects`, `exporting` and `measures` are quick to import. `suggesting`, `training`, `labelling`
and `evaluating` load the engine, so the window imports them on a worker thread.
"""
