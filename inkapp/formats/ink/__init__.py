"""What the formats of ink share.

An `InkappError` from a reader gives the cause, for the caller to put the file's name before.
"""
