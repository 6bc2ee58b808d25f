"""The site as a Flask application, and serving it with Waitress."""

import logging
import re
import socket
import traceback
from collections.abc import Callable, Collection
from contextlib import closing

from flask import Flask, Response, jsonify, make_response, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound, RequestEntityTooLarge

from arena.contest.intake.addresses import (
    checked_address,
    host_of,
    is_local_name,
    is_loopback,
    warn_of_unencrypted_links,
)
from arena.contest.intake.files import MAX_UPLOAD_BYTES, TOO_LARGE
from arena.errors import ArenaError, TooMany
from arena.hosting.launchers import open_launcher
from arena.language import _
from arena.news import note
from arena.site import drafts, guards, pad, play, players, private, public, rules
from arena.site.ladder.process import running_ladder
from arena.site.ladder.watching import Served, WatchedFile
from arena.site.rendering import page
from arena.site.visits import Site, end_visit, visit
from arena.solver.cache import solution_for
from arena.store.store import Store
from arena.text import listed

MAX_FORM_BYTES = 10_000
MAX_CONNECTIONS = 400
_THREADS = 8
_UPLOAD_OVERHEAD = 1_000_000


def serve(
    served: Served, host: str, port: int, url: str | None, announce: Callable[[str], None]
) -> None:
    """Serve the site until it is interrupted. `announce` is given its address once it answers."""
    hosts = {host.lower()}
    if url:
        hosts.add(host_of(checked_address(url, "--url")))
    watched = WatchedFile(served)
    settings = watched.file.settings
    _warn_of_settings(watched)
    with (
        closing(_listen(host, port)) as listener,
        Store(settings.store_path, create=True),  # While it is open, requests open it faster.
    ):
        is_on_a_network = not is_loopback(listener.getsockname()[0])
        if is_on_a_network:
            hosts.add(socket.gethostname().lower())
            if _has_links_without_https(watched, url):
                warn_of_unencrypted_links()
        with open_launcher(settings.rules, settings.limits, settings.isolation) as launcher:
            launcher.try_out()
        solution_for(settings.rules)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        logging.getLogger("waitress").addFilter(_hide_secrets)
        server = create_server(
            application(watched, hosts, is_on_a_network),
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
        with running_ladder(watched):
            host_in_url = f"[{host}]" if ":" in host else host
            announce(f"http://{host_in_url}:{listener.getsockname()[1]}/")
            server.run()
    raise KeyboardInterrupt  # Waitress returns when it gets one.


def application(
    watched: WatchedFile, hosts: Collection[str] = (), is_on_a_network: bool = False
) -> Flask:
    """Return the site as a Flask application. `Site` says which host names it answers to."""
    app = Flask(__name__, static_folder=None)
    app.extensions["site"] = Site(watched, hosts, is_on_a_network)
    app.config["MAX_CONTENT_LENGTH"] = MAX_FORM_BYTES
    app.before_request(players.speak)
    app.after_request(players.remember_language)
    app.teardown_request(players.stop_speaking)
    app.before_request(_refuse_other_hosts)
    app.before_request(guards.refuse_other_sites)
    app.before_request(guards.redirect_within_the_site)
    app.after_request(guards.add_headers)
    app.teardown_request(end_visit)
    app.register_error_handler(Exception, lambda error: _refusal(error, watched.latest()[0].name))
    for part in (public, play, pad, rules, private, drafts):
        app.register_blueprint(part.routes)
    return app


def _refuse_other_hosts() -> Response | None:
    """Refuse a request for a host name that is not the site's.

    Otherwise any web page could point a name of its own at this machine, and then read the site.
    """
    now = visit()
    header = request.headers.get("Host")
    host = host_of(f"//{header}")
    if header is None or is_loopback(host) or host in now.site.hosts:
        return None
    if now.site.is_on_a_network and is_local_name(host):
        return None
    if now.store.links.has_host(now.season, host):
        return None
    message = _(
        "This site does not answer to that name. The organiser can give it its address with "
        "`arena serve --url` or `arena links --url`."
    )
    if request.accept_mimetypes.best == "application/json":
        return make_response(jsonify(error=message), 400)
    return Response(message, 400, mimetype="text/plain")  # A page would show the site's title.


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).split(" (")[0]
        raise ArenaError(
            f"Cannot listen on {host}, port {port}: {cause}. Give another --port or --host."
        ) from None


def _has_links_without_https(watched: WatchedFile, url: str | None) -> bool:
    """Whether people have private links, and the site's known address is not an https:// one."""
    with Store(watched.file.settings.store_path) as store:
        has_links = watched.season in store.links.seasons()
        address = url or store.links.last_address(watched.season) or ""
    return has_links and not address.lower().startswith("https://")


def _warn_of_settings(watched: WatchedFile) -> None:
    settings = watched.file.settings
    keys = watched.file.written.keys()
    for key in sorted(keys & {"seed", "format", "tables"}):
        note(f"The file's {key} is for `arena run`. The ladder chooses its own matches and dice.")
    if settings.course.roster and not settings.isolation.is_sandbox:
        note("Warning: uploads are closed, since they need isolation sandbox or wasm.")
    if settings.course.deadline and not settings.course.roster:
        note("Warning: the deadline has no effect, since uploads need a `roster`.")
    with Store(settings.store_path) as store:
        others = listed(sorted(store.links.seasons() - {watched.season}))
    if others:
        note(f"Warning: the private links of {others} do not work while another file is served.")


def _refusal(error: Exception, title: str) -> Response:
    """Answer a request that has failed, with JSON or with a page."""
    status, message = _status_and_message(error)
    if request.accept_mimetypes.best == "application/json":
        return make_response(jsonify(error=message), status)
    return make_response(page("refusal.html", title, problem=message, status=status), status)


def _status_and_message(error: Exception) -> tuple[int, str]:
    """Return what a visitor is told of an error, and log the error if it is the server's.

    The visitor is told nothing of the server's files, and the log nothing of the address.
    """
    if isinstance(error, TooMany):
        return 429, str(error)
    if isinstance(error, RequestEntityTooLarge):
        return 413, _why_too_large()
    if isinstance(error, NotFound) and error is request.routing_exception:
        return 404, _("There is no such page.")
    if isinstance(error, MethodNotAllowed):
        return 405, _("That address does not take this kind of request.")
    if isinstance(error, HTTPException):
        return error.code or 400, str(error.description)
    details = str(error) if isinstance(error, ArenaError) else traceback.format_exc()
    note(f"Error in {request.endpoint}:", *details.splitlines())
    return 500, _("Something went wrong on the server. The organiser can see what.")


def _why_too_large() -> str:
    if request.blueprint == "private":
        return TOO_LARGE
    if request.blueprint == "drafts":
        return f"A draft can have at most {drafts.MAX_CHARACTERS:,} characters."
    return _("That form is too large.")


def _hide_secrets(record: logging.LogRecord) -> bool:
    """Take the secrets of private links out of a log record, and let the record pass."""
    record.msg = re.sub(r"/me/\S+", "/me/...", record.getMessage())
    record.args = None
    return True
