"""The formats of ink other than InkML, and what the readers of all of them share.

An `InkappError` from here gives the cause, for the caller to put the file's name before.
"""
