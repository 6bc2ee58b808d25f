"""Debian's WebKit on a virtual screen, driven through its WebDriver."""

import json
import os
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, Request, build_opener

from tests.club import eventually, needs

_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
"""WebDriver gives an element's id under this key."""
_MAY_PASS = ("no such element", "stale element reference", "element not interactable")


@contextmanager
def webkit(home):
    """Yields a `WebKit`, which keeps its files in the folder `home`."""
    driver, screen = needs("WebKitWebDriver"), needs("Xvfb")
    with ExitStack() as stack:
        xvfb = _start(stack, [screen, "-displayfd", "1"], stdout=subprocess.PIPE)
        folders = dict.fromkeys(("XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(home))
        display = {"DISPLAY": f":{int(xvfb.stdout.readline())}", "NO_AT_BRIDGE": "1"}
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        _start(stack, [driver, f"--port={port}"], env=os.environ | folders | display)
        browser = WebKit(f"http://127.0.0.1:{port}")
        stack.callback(browser.close)
        yield browser


def _start(stack, command, **options):
    process = stack.enter_context(subprocess.Popen(command, **options))
    stack.callback(process.terminate)
    return process


class WebKit:
    """Each method waits for its element, since a page may be replacing it."""

    def __init__(self, driver):
        self._address = driver
        self._opener = build_opener(ProxyHandler({}))
        eventually(self._is_listening)
        session = self._ask("/session", {"capabilities": {}})
        self._address += f"/session/{session['sessionId']}"

    def close(self):
        self._ask("", method="DELETE")

    def go_to(self, address):
        self._ask("/url", {"url": address})

    def reload(self):
        self._ask("/refresh", {})

    def click(self, selector):
        eventually(lambda: self._act_on(selector, "click", {}))

    def type(self, selector, text):
        eventually(lambda: self._act_on(selector, "value", {"text": text}))

    def text_of(self, selector):
        """Returns the text or the value of each element that fits, with spaces between them."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .map((each) => (each.matches("input, textarea") ? each.value : each.textContent))"""
        return " ".join(self._ask("/execute/sync", {"script": script, "args": [selector]}))

    def attribute_of(self, selector, name):
        script = "return document.querySelector(arguments[0]).getAttribute(arguments[1])"
        return self._ask("/execute/sync", {"script": script, "args": [selector, name]})

    def wait_for(self, selector, text):
        eventually(lambda: text in self.text_of(selector))

    def _act_on(self, selector, action, details):
        try:
            element = self._ask("/element", {"using": "css selector", "value": selector})
            self._ask(f"/element/{element[_ELEMENT]}/{action}", details)
        except HTTPError as error:
            with error:
                said = json.load(error)["value"]
            assert said["error"] in _MAY_PASS, said
            return False
        return True

    def _is_listening(self):
        with suppress(URLError):
            return self._ask("/status", method="GET")["ready"]
        return False

    def _ask(self, path, details=None, method="POST"):
        body = None if details is None else json.dumps(details).encode()
        request = Request(self._address + path, body, method=method)
        with self._opener.open(request, timeout=120) as answer:
            return json.load(answer)["value"]
