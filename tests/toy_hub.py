"""A stand-in for the Hugging Face hub, on this machine."""

import os
from contextlib import contextmanager, suppress
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread


class _Handler(BaseHTTPRequestHandler):
    """It offers each file over Xet too, as the hub does, but serves only plain HTTP."""

    def do_HEAD(self):
        hub = self.server
        hub.requests.append((self.path, self.headers["User-Agent"]))
        name = self.path.removeprefix(f"/{hub.model}/resolve/").partition("/")[2]
        data = hub.files.get(name, b"")
        self.send_response(200 if data else 404)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{sha256(data).hexdigest()}"')
        self.send_header("X-Xet-Hash", sha256(data).hexdigest())
        self.send_header("X-Xet-Refresh-Route", f"{hub.address}/xet-read-token")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return data

    def do_GET(self):
        with suppress(ConnectionError):
            self.wfile.write(self.do_HEAD())


@contextmanager
def toy_hub(monkeypatch, cache, model, files):
    """Serve one model to new processes, as the client reads its address when it is imported."""
    for name in [each for each in os.environ if each.startswith("HF_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HF_HOME", str(cache))
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), _Handler) as hub:
        hub.model, hub.files, hub.requests = model, files, []
        hub.address = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setenv("HF_ENDPOINT", hub.address)
        Thread(target=hub.serve_forever, daemon=True).start()
        try:
            yield hub
        finally:
            hub.shutdown()
