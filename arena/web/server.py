"""The site as a Flask application, and serving it with Waitress."""

import logging
import re
import socket
import traceback
from collections.abc import Callable
from contextlib import closing

from flask import Flask, Response, jsonify, make_response, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException, NotFound, RequestEntityTooLarge

from arena.config.spec import Settings
from arena.config.stored import earlier_runs
from arena.contest.files import MAX_UPLOAD_BYTES, TOO_LARGE
from arena.errors import ArenaError, InputError, TooMany
from arena.events import note
from arena.game.limits import Isolation
from arena.hosting.launchers import open_launcher
from arena.ladder.process import running_ladder
from arena.ladder.watching import Served, WatchedFile
from arena.solver.cache import solution_for
from arena.store.store import Store
from arena.text import listed
from arena.web import adviser, guards, play, private, public
from arena.web.rendering import page
from arena.web.site import Site, end_visit

MAX_FORM_BYTES = 10_000
MAX_CONNECTIONS = 400
_THREADS = 8
_UPLOAD_OVERHEAD = 1_000_000


def serve(served: Served, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Until it is interrupted. `announce` is given the site's address once it answers."""
    watched = WatchedFile(served)
    settings = watched.file.settings
    _warn_of_settings(settings, set(watched.file.written))
    with (
        closing(_listen(host, port)) as listener,
        Store(settings.store_path, create=True),  # While it is open, requests open it faster.
    ):
        with open_launcher(settings.rules, settings.limits, settings.isolation) as launcher:
            launcher.try_out()
        solution_for(settings.rules)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        logging.getLogger("waitress").addFilter(_without_secrets)
        server = create_server(
            application(watched),
            sockets=[listener],
            threads=_THREADS,
            connection_limit=MAX_CONNECTIONS,
            channel_timeout=30,
            max_request_body_size=MAX_UPLOAD_BYTES + _UPLOAD_OVERHEAD,
            max_request_header_size=32_768,
            trusted_proxy="::1" if listener.family == socket.AF_INET6 else "127.0.0.1",
            trusted_proxy_headers={"x-forwarded-for"},
            ident="Arena",
        )
        with running_ladder(settings):
            announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
            server.run()
    raise KeyboardInterrupt  # Waitress returns when it gets one.


def application(watched: WatchedFile) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["site"] = site = Site(watched)
    app.config["MAX_CONTENT_LENGTH"] = MAX_FORM_BYTES
    app.before_request(guards.refuse_other_sites)
    app.after_request(guards.add_headers)
    app.teardown_request(end_visit)
    app.register_error_handler(Exception, lambda error: _refusal(error, site.settings()[0].name))
    for part in (public, play, adviser, private):
        app.register_blueprint(part.routes)
    return app


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).split(" (")[0]
        raise ArenaError(
            f"Cannot listen on {host}, port {port}: {cause}. Give another --port or --host."
        ) from None


def _warn_of_settings(settings: Settings, keys: set[str]) -> None:
    for key in sorted(keys & {"seed", "format", "tables"}):
        note(f"The file's {key} is for `arena run`. The ladder chooses its own matches and dice.")
    if settings.roster and settings.isolation is not Isolation.SANDBOX:
        note("Warning: uploads are closed, since they need `isolation: sandbox` in the file.")
    if settings.deadline and not settings.roster:
        note("Warning: the deadline has no effect, since uploads need a `roster`.")
    with earlier_runs(settings) as history:
        others = listed(sorted(history.store.links.files() - {settings.stem}))
    if others:
        note(f"Warning: the private links of {others} do not work while another file is served.")


def _refusal(error: Exception, title: str) -> Response:
    """A visitor is told nothing of the server's files, and its log nothing of the address."""
    if isinstance(error, InputError):
        status, message = 429 if isinstance(error, TooMany) else 400, str(error)
    elif isinstance(error, RequestEntityTooLarge):
        status = 413
        message = TOO_LARGE if request.blueprint == "private" else "That form is too large."
    elif isinstance(error, HTTPException):
        status, message = error.code or 400, str(error.description)
        message = "There is no such page." if message == NotFound.description else message
    else:
        lines = str(error) if isinstance(error, ArenaError) else traceback.format_exc()
        note(f"Error in {request.endpoint}:", *lines.splitlines())
        status, message = 500, "Something went wrong on the server. The organiser can see what."
    if request.accept_mimetypes.best == "application/json":
        return make_response(jsonify(error=message), status)
    return make_response(page("refusal.html", title, problem=message), status)


def _without_secrets(record: logging.LogRecord) -> bool:
    record.msg, record.args = re.sub(r"/me/\S+", "/me/...", record.getMessage()), None
    return True
