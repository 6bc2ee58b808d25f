"""The site behind nginx, set up as the manual says, and `arena submit` on its way there."""

import re
import socket
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPSConnection
from urllib.parse import urljoin

import pytest

from tests.club import REPOSITORY, eventually, needs
from tests.contest.course import bot, rows_of
from tests.site.live import FILE, course

pytestmark = pytest.mark.slow


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def proxied(club, serve, monkeypatch):
    """Give the ports for TLS and for plain HTTP. Only the block's ports and paths are changed."""
    nginx, folder = needs("nginx"), club.root / "nginx"
    course(club, analysis=False)
    site, tls, plain = serve(), free_port(), free_port()
    (block,) = re.findall(r"```nginx\n(.*?)```", (REPOSITORY / "docs/serve.md").read_text(), re.S)
    changes = {
        "listen 443": f"listen 127.0.0.1:{tls}",
        "listen 80": f"listen 127.0.0.1:{plain}",
        "/etc/ssl/cup.example": str(folder),
        "http://127.0.0.1:8000": site.url,
    }
    for old, new in changes.items():
        assert old in block
        block = block.replace(old, new)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    top = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    club.write("nginx/nginx.conf", f"{top} http {{ access_log off; {scratch}\n{block} }}")
    key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout privkey.pem"
    names = "-subj /CN=cup.example -addext subjectAltName=DNS:cup.example,IP:127.0.0.1"
    request = f"req -x509 -days 1 -out fullchain.pem {key} {names}".split()
    subprocess.run([needs("openssl"), *request], cwd=folder, check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "fullchain.pem"))
    with subprocess.Popen([nginx, "-c", folder / "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually(lambda: is_listening(tls))
            yield tls, plain
        finally:
            process.terminate()


def get(port, path, host):
    with closing(HTTPSConnection("127.0.0.1", port, context=ssl.create_default_context())) as line:
        line.request("GET", path, headers={"Host": host})
        answer = line.getresponse()
        return answer.status, answer.getheader("Location"), answer.read().decode()


def test_an_upload_through_nginx(club, proxied, monkeypatch):
    tls, plain = proxied
    status, _, text = get(tls, "/", "cup.example")
    assert status == 400 and "serve --url" in text
    link = rows_of(club, "links", FILE, "--url", "https://cup.example")[0]["link"]
    secret = link.rpartition("/")[2]
    assert get(tls, f"/me/{secret}", "cup.example")[0] == 200
    status, location, _ = get(tls, f"/me//{secret}?a=1", "cup.example")
    assert status == 308 and urljoin("https://cup.example/me/x/y", location) == f"{link}?a=1"

    club.write("mine/weights.txt", bytes(range(256)) * 8000)
    file = club.write("mine/bot.py", bot(top="open('weights.txt')"))
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        said = club.cli("submit", file, "--to", f"http://127.0.0.1:{plain}/me/{secret}", status=2)
        assert "--to https://127.0.0.1/me/SECRET" in said.stderr and secret not in said.stderr
        said = club.cli("submit", file, "--to", f"https://127.0.0.1:{tls}/me/{secret}")
        assert "Version 1 is accepted" in said.stdout
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
