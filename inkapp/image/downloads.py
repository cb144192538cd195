"""Fetching a model's files from the Hugging Face hub. Needs the extra `neural` or `words`."""

from collections.abc import Sequence
from io import StringIO
from pathlib import Path
from typing import Any

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from inkapp.errors import InkappError
from inkapp.progress import Cancelled, Progress, silent

# The client reads its environment when it is imported, which may have happened already.
constants.HF_HUB_DISABLE_TELEMETRY = True
# Cancelling is an exception from the progress bar. Xet's threads swallow that and carry on, while
# plain HTTP, which the hub serves for the same files, stops at the end of a chunk.
constants.HF_HUB_DISABLE_XET = True
constants.DOWNLOAD_CHUNK_SIZE = 2**18


def download(name: str, files: Sequence[str], progress: Progress) -> Path:
    """Return the model's folder in the hub's cache. If it is complete, the network is not used.

    Progress follows the last of the files, which should be the weights.
    """
    try:
        *others, weights = (try_to_load_from_cache(name, file) for file in files)
        if not (isinstance(weights, str) and all(isinstance(each, str) for each in others)):
            doing = f"Downloading {name}"
            progress(0, doing)
            for file in files[:-1]:
                hf_hub_download(name, file, tqdm_class=_reporting_bar(silent, doing))
            weights = hf_hub_download(name, files[-1], tqdm_class=_reporting_bar(progress, doing))
    except Cancelled:
        raise
    except Exception as error:  # The hub's errors and its HTTP client's share no other base.
        raise InkappError(
            f"Cannot download {name}: {cause(error)}. "
            "Check the name and the connection, or give a folder that holds the model."
        ) from error
    return Path(weights).parent


def _reporting_bar(progress: Progress, doing: str) -> Any:
    """Return a tqdm class that draws nothing and reports to `progress`."""

    class Bar(tqdm):  # type: ignore[type-arg]
        """A progress bar that reports to a callback and prints nothing."""

        def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
            super().__init__(total=total, initial=initial, file=StringIO())

        def update(self, n: float = 1) -> None:
            super().update(n)
            progress(self.n / self.total if self.total else 0, doing)

    return Bar


def cause(error: BaseException) -> str:
    """Return the first line of the error that started it, as wrappers give only general advice."""
    while error.__cause__:
        error = error.__cause__
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
