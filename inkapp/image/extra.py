"""Whether the extra `neural` is there. Asking loads no engine."""

import logging
from collections.abc import Callable
from typing import TypeVar

from inkapp.errors import InkappError
from inkapp.extras import Extra

Engine = TypeVar("Engine")

ENGINES = ("auto", "classic", "neural")

_log = logging.getLogger(__name__)


def is_installed() -> bool:
    return Extra.NEURAL.is_installed


def require_installed() -> None:
    if not is_installed():
        raise InkappError(Extra.NEURAL.offer)


def load(name: str, neural: Callable[[], Engine], classic: Callable[[], Engine]) -> Engine:
    """Load the engine "classic", "neural", or "auto", which is neural where that is installed.

    If "auto" fails to load it, the cause is logged as a warning and classic is used.
    """
    if name not in ENGINES:
        raise ValueError(f"engine must be one of {', '.join(ENGINES)}, not {name!r}")
    if name == "neural":
        require_installed()
        return neural()
    if name == "auto" and is_installed():
        try:
            return neural()
        except InkappError as error:
            _log.warning("%s Carrying on with the classic engine.", error)
    return classic()
