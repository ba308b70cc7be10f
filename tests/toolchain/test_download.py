"""Downloads, from a server of our own on loopback and from a mirror."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from asymreg.errors import ToolError
from asymreg.toolchain.download import MIRROR, fetch

CONTENT = b"participant,rt\n" + b"1,0.5\n" * 50_000
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(404 if self.path == "/missing" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/whole": CONTENT, "/changed": CONTENT[::-1]}.get(self.path, CONTENT[:1000]))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv(MIRROR, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_file_is_fetched_once_and_again_if_damaged(server, tmp_path):
    target = tmp_path / "it's 自己" / "raw.csv"
    for _ in range(2):
        fetch(f"{server.url}/whole", SHA256, "raw.csv", target)
    assert target.read_bytes() == CONTENT and len(server.asked) == 1
    target.write_bytes(CONTENT[:10])
    fetch(f"{server.url}/whole", SHA256.upper(), "raw.csv", target)
    assert target.read_bytes() == CONTENT and list(target.parent.iterdir()) == [target]


@pytest.mark.parametrize(
    ("path", "cause"), [("changed", "wrong checksum"), ("missing", "HTTP 404"), ("cut", "connection failed")]
)
def test_a_bad_download_is_named_and_changes_nothing(server, tmp_path, path, cause):
    target = tmp_path / "raw.csv"
    target.write_text("old")
    with pytest.raises(ToolError, match=cause):
        fetch(f"{server.url}/{path}", SHA256, "raw.csv", target)
    assert target.read_text() == "old" and list(tmp_path.iterdir()) == [target]


def test_with_no_network_the_mirror_is_suggested(server, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ToolError, match=f"{MIRROR} to a folder that holds study/raw.csv"):
            fetch(f"http://127.0.0.1:{deaf.getsockname()[1]}/", SHA256, "study/raw.csv", tmp_path / "raw.csv")
    assert not list(tmp_path.iterdir())


def test_a_mirror_stands_in_and_is_checked_too(server, tmp_path, monkeypatch):
    monkeypatch.setenv(MIRROR, str(tmp_path))
    arguments = (f"{server.url}/whole", SHA256, "copy.csv", tmp_path / "raw.csv")
    with pytest.raises(ToolError, match=r"there is no .*copy\.csv"):
        fetch(*arguments)
    (tmp_path / "copy.csv").write_bytes(CONTENT + b"\n")
    with pytest.raises(ToolError, match="wrong checksum"):
        fetch(*arguments)
    assert not (tmp_path / "raw.csv").exists()
    (tmp_path / "copy.csv").write_bytes(CONTENT)
    fetch(*arguments)
    assert (tmp_path / "raw.csv").read_bytes() == CONTENT and not server.asked


def test_a_target_that_cannot_be_written_is_named(server, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ToolError, match="Cannot save"):
        fetch(f"{server.url}/whole", SHA256, "raw.csv", tmp_path / "file" / "raw.csv")
