import subprocess
import sys

from toy_hub import toy_hub

CANCELLED_ONCE = """
from huggingface_hub import hf_hub_download  # As transformers imports it, before we do.
from inkapp.image.downloads import download
from inkapp.progress import Cancelled

def cancel(share, doing):
    if share:
        raise Cancelled(share)

try:
    download("toy/model", ["weights"], cancel)
except Cancelled as stop:
    print(stop)
print((download("toy/model", ["weights"], lambda *_: None) / "weights").stat().st_size)
"""


def test_a_download_stops_when_cancelled_and_tells_the_hub_nothing_more(tmp_path, monkeypatch):
    with toy_hub(monkeypatch, tmp_path, "toy/model", {"weights": bytes(4_000_000)}) as hub:
        printed = subprocess.check_output([sys.executable, "-c", CANCELLED_ONCE], text=True)
    share, size = map(float, printed.split())
    assert share < 0.1
    assert size == 4_000_000
    for path, agent in hub.requests:
        assert path.endswith("/weights")
        assert "torch" not in agent
