"""The example plugin that posts to a chat, against a server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module

import pytest

import arena
from arena.plugins import manager
from tests.club import REPOSITORY
from tests.contest.course import bot


@pytest.fixture
def chat(monkeypatch):
    """Yield the chat's server, with the plugin installed and pointed at it."""

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Webhook)
    server.posts = []
    server.status = 200
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    monkeypatch.syspath_prepend(REPOSITORY / "examples/chat")
    monkeypatch.setattr(manager, "_installed", lambda: ({"chat": import_module("arena_chat")}, {}))
    monkeypatch.setenv("ARENA_WEBHOOK", f"http://127.0.0.1:{server.server_port}/secret")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


def test_an_edition_is_posted_with_its_headlines_and_its_page(club, chat):
    club.run(bots=["Chaser", "Random"])
    assert chat.posts == []
    results = club.run(bots=["Chaser", "Random"], edition="week-1")
    (post,) = chat.posts
    assert results.headlines[0].startswith("Chaser won week-1")
    assert post["text"].splitlines() == [
        "cup, week-1",
        *results.headlines,
        "The whole week is in cup-week-1.html.",
    ]


def test_a_name_stays_text(club, chat):
    club.write("bots/<!channel> @all.py", bot())
    club.run(bots=["folder", "Random"], name_by="file", edition="1")
    assert "&lt;!channel&gt; @\u200ball won" in chat.posts[0]["text"]


def test_a_chat_that_fails_is_reported_without_its_address(club, chat):
    chat.status = 500
    said = club.cli("run", club.tournament(bots=["Chaser", "Random"]), "--edition", "1").stderr
    assert "chat failed" in said and "500" in said and "secret" not in said


def test_the_hook_is_called_even_if_the_page_cannot_be_written(club, chat):
    (club.root / "results/cup-1.html").mkdir(parents=True)
    with pytest.raises(arena.ArenaError):
        club.run(bots=["Chaser", "Random"], edition="1")
    assert "Chaser won 1" in chat.posts[0]["text"] and ".html" not in chat.posts[0]["text"]
