"""Every measured figure, beside its target or peer. Run a module with `python -m`."""
