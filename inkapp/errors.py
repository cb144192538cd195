"""The error that users are meant to read."""


class InkappError(Exception):
    """A fault in what the user gave or asked for.

    The message is one line that says what happened, then what to try.
    """
