"""Whether the extra `neural` is there. Asking loads no engine."""

from importlib.util import find_spec

from inkapp.errors import InkappError


def is_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


def require_installed() -> None:
    if not is_installed():
        raise InkappError(
            "The neural engine is not installed. "
            "Install inkapp with the extra 'neural', or use the classic engine."
        )
