"""The three-way merge of projects. `docs/methods/merging.md` explains it.

An item's rows, now and at some points of its `past`, are read as `facts`. A `ledger` counts how
often each came and went. Two ledgers are joined, and `resolving` makes a page and its disputes of
the result.
"""
