"""The table of commands, their Qt actions, and those that all items share."""
