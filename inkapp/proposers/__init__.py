"""The sources of suggestions. Each turns a page and a request into suggested objects.

A proposer is a module with a subclass of `Proposer`, and a line in `table.PROPOSERS`. Its module
may load slowly, as it is imported on a worker when first asked. `Session` is the way in.
"""
