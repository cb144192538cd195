"""Whether the extra `neural` is there. Asking loads no engine."""

import logging
from collections.abc import Callable
from importlib.util import find_spec
from typing import TypeVar

from inkapp.errors import InkappError

Engine = TypeVar("Engine")

ENGINES = ("auto", "classic", "neural")

_log = logging.getLogger(__name__)


def is_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


def require_installed() -> None:
    if not is_installed():
        raise InkappError(
            "The neural engine is not installed. "
            "Install inkapp with the extra 'neural', or use the classic engine."
        )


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
