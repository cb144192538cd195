"""The errors and warnings that users are meant to read."""

import logging
from collections.abc import Callable


class InkappError(Exception):
    """A fault in what the user gave or asked for.

    The message is one line that says what happened, then what to try.
    """


class FirstWarnings(logging.Handler):
    """A handler that passes on each warning the first time that it is logged.

    The cause, after a colon, does not tell warnings apart, as it may name the very attempt.
    """

    def __init__(self, tell: Callable[[str], object]) -> None:
        super().__init__(logging.WARNING)
        self._tell, self._told = tell, set[str]()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if (subject := message.partition(": ")[0]) not in self._told:
            self._told.add(subject)
            self._tell(message)
